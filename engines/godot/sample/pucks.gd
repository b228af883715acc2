class_name Pucks
extends TickloomGame
## Each player steers a skater, and scores by knocking pucks into the other's goal.

const RINK: Rect2 = Rect2(40, 80, 880, 500)
const GOALS: Array[Rect2] = [Rect2(40, 250, 50, 160), Rect2(870, 250, 50, 160)]
const WALLS: Array[Rect2] = [
	Rect2(-60, -20, 1080, 100),
	Rect2(-60, 580, 1080, 100),
	Rect2(-60, 80, 100, 500),
	Rect2(920, 80, 100, 500),
]
const TICK_RATE: int = 60
const SECONDS: int = 60
const MOST_PUCKS: int = 5
const THRUST: float = 1100.0
const FRICTION: float = 0.02

var rng: TickloomRng
var skaters: Array[Skater] = []
var pucks: Dictionary[Vector3i, TickloomBody] = {}
var pucks_made: int = 0


class Skater:
	extends TickloomBody
	var player: int
	var heading: Vector2
	var score: int


## The event for a puck that has gone in.
class Goal:
	var scorer: int
	var position: Vector2


func _info() -> TickloomInfo:
	var info: TickloomInfo = TickloomInfo.new("pucks", 1)
	info.tick_rate = TICK_RATE
	info.last_tick = SECONDS * TICK_RATE
	info.rematch_time = 120.0
	return info


## A command is the way that a player wants to skate from now on.
func _command() -> Variant:
	return Vector2.ZERO


func _accept(setup: TickloomSetup) -> String:
	return "" if setup.player_count() == 2 else "Pucks is for two players"


func _start(setup: TickloomSetup) -> void:
	rng = TickloomRng.seeded(setup.seed())
	for player: int in setup.player_count():
		var skater: Skater = Skater.new()
		skater.player = player
		skater.position = Vector2(240 + 480 * player, RINK.get_center().y)
		skater.radius = 26.0
		skater.mass = 5.0
		skater.bounce = 0.8
		skaters.append(skater)


func _step(step: TickloomStep) -> void:
	for presence: TickloomPresence in step.presences:
		skaters[presence.player].heading = Vector2.ZERO
	for command: TickloomCommand in step.commands:
		var heading: Vector2 = command.value
		skaters[command.player].heading = TickloomMath.limit_length(heading.clampf(-1, 1), 1.0)
	for skater: Skater in skaters:
		skater.velocity += skater.heading * THRUST * step.delta
	if pucks.size() < MOST_PUCKS and step.tick % TICK_RATE == 1:
		_drop_puck()

	TickloomPhysics.step(pucks.values() + Array(skaters), WALLS, step.delta, Vector2.ZERO, FRICTION)
	_count_goals(step)
	if step.tick == step.last_tick:
		var lead: int = skaters[0].score - skaters[1].score
		step.finish([1 if lead >= 0 else 2, 1 if lead <= 0 else 2])


## Gets behind the oldest puck, and then charges it.
func _bot(player: int, dice: TickloomRng) -> Variant:
	if pucks.is_empty():
		return Vector2.ZERO
	var puck: TickloomBody = pucks.values()[0]
	var aim: Vector2 = puck.position.direction_to(GOALS[1 - player].get_center())
	var way: Vector2 = puck.position - skaters[player].position
	var target: Vector2 = way if way.normalized().dot(aim) > 0.8 else way - aim * 70.0
	return target.normalized().rotated(dice.randf_range(-0.2, 0.2))


func _drop_puck() -> void:
	var puck: TickloomBody = TickloomBody.new()
	puck.position = RINK.get_center() + Vector2(0, rng.randf_range(-200, 200))
	puck.velocity = TickloomMath.from_angle(rng.randf_range(0, TAU)) * 120.0
	puck.radius = 14.0
	puck.bounce = 0.8
	pucks[TickloomName.child(TickloomName.root(0), pucks_made)] = puck
	pucks_made += 1


func _count_goals(step: TickloomStep) -> void:
	for name: Vector3i in pucks.keys():
		for side: int in GOALS.size():
			if name in pucks and GOALS[side].has_point(pucks[name].position):
				var goal: Goal = Goal.new()
				goal.scorer = 1 - side
				goal.position = pucks[name].position
				skaters[goal.scorer].score += 1
				pucks.erase(name)
				step.emit(goal)
