extends TickloomGame
## Runners collect coins. `examples/twin.rs` is the same game in Rust.

var rng: TickloomRng
var runners: Array[Runner] = []
var coins: PackedVector2Array


class Runner:
	var position: Vector2
	var heading: Vector2
	var score: int


func _info() -> TickloomInfo:
	var info := TickloomInfo.new("coins", 1)
	info.last_tick = 540
	return info


func _command() -> Variant:
	return 0.0


func _start(setup: TickloomSetup) -> void:
	rng = TickloomRng.seeded(setup.seed())
	for _player in setup.player_count():
		runners.append(Runner.new())


func _step(step: TickloomStep) -> void:
	for command in step.commands:
		runners[command.player].heading = TickloomMath.from_angle(clampf(command.value, -4, 4))
	if step.tick % 5 == 0 and coins.size() < 8:
		coins.append(Vector2(rng.below(100), rng.below(100)))
	for runner in runners:
		runner.position += runner.heading * 3.0
		if coins and TickloomMath.length(coins[0] - runner.position) < 10.0:
			coins.remove_at(0)
			runner.score += 1
			step.emit(runner.position)
	if step.tick == step.last_tick:
		step.finish([])


func _bot(player: int, dice: TickloomRng) -> Variant:
	if coins.is_empty():
		return null
	return (coins[0] - runners[player].position).angle() + dice.randf_range(-0.1, 0.1)
