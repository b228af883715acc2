extends SceneTree
## The time for a tick, less the game's own step: Tickloom's, and that of a snapshot by hand.
##
## Tickloom's is a whole offline session. The other only copies the state,
## encodes the copy and hashes that. Each is the median of rounds that take turns.

const TICKS := 300
const ROUNDS := 9


class Timed:
	extends TickloomGame
	static var stepping := 0

	func _step(_tick: TickloomStep) -> void:
		var began := Time.get_ticks_usec()
		advance()
		stepping += Time.get_ticks_usec() - began

	func advance():
		pass


class Packed:
	extends Timed
	var positions := PackedVector2Array()
	var velocities := PackedVector2Array()
	var healths := PackedInt32Array()
	var targets := PackedInt32Array()

	func _start(_setup: TickloomSetup) -> void:
		for column in [positions, velocities, healths, targets]:
			column.resize(2000)
		velocities.fill(Vector2(1, 2))

	func advance():
		for unit in positions.size():
			positions[unit] += velocities[unit]

	func snapshot():
		return [positions, velocities, healths, targets].duplicate(true)


class Objects:
	extends Timed
	var units: Array[Unit] = []

	class Unit:
		var position := Vector2.ZERO
		var velocity := Vector2(1, 2)
		var health := 100
		var target := -1
		var cooldown := 0.0
		var is_moving := true

	func _start(_setup: TickloomSetup) -> void:
		for _unit in 200:
			units.append(Unit.new())

	func advance():
		for unit in units:
			unit.position += unit.velocity

	## `duplicate(true)` does not copy objects, so this lists their variables.
	func snapshot():
		var rows := []
		for it in units:
			rows.append([it.position, it.velocity, it.health, it.target, it.cooldown, it.is_moving])
		return rows


func _initialize():
	var is_no_dearer := true
	for row in [["2,000 units in packed arrays", Packed], ["200 script objects", Objects]]:
		var times := [[], [], []]
		for _round in ROUNDS:
			times[0].append(time_session(row[1], false))
			times[1].append(time_session(row[1], true))
			times[2].append(time_by_hand(row[1]))
		var medians := times.map(median)
		var line := "%s: %.0f us a tick, and %.0f us with the state to draw; by hand %.0f us"
		print(line % ([row[0]] + medians))
		is_no_dearer = is_no_dearer and medians[0] <= medians[2]
	quit(0 if is_no_dearer else 1)


func median(times):
	times.sort()
	return times[times.size() >> 1]


func time_session(script, draws) -> float:
	var session := TickloomSession.new()
	session.game = script
	root.add_child(session)
	session.play_offline()
	while session.tick() < 10:
		session.update(1.0 / 30)
	Timed.stepping = 0
	var first := session.tick()
	var began := Time.get_ticks_usec()
	while session.tick() < first + TICKS:
		session.update(1.0 / 30)
		if draws:
			session.state()
	var spent := Time.get_ticks_usec() - began - Timed.stepping
	session.free()
	return float(spent) / TICKS


func time_by_hand(script) -> float:
	var game = script.new()
	game._start(null)
	var history := []
	history.resize(16)
	Timed.stepping = 0
	var began := Time.get_ticks_usec()
	for tick in TICKS:
		game._step(null)
		var copy = game.snapshot()
		history[tick % 16] = [copy, hash(var_to_bytes(copy))]
	return float(Time.get_ticks_usec() - began - Timed.stepping) / TICKS
