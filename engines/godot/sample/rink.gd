class_name Rink
extends Node2D
## Draws the ice, and a ring for each goal.

const COLORS: Array[Color] = [Color("56b4e9"), Color("e69f00")]
const ICE: Color = Color("16222f")
const LINES: Color = Color("2f4458")
const RING_SECONDS: float = 0.7

## The goals that are being cheered, by their events' ids, and how long each has been.
var _goals: Dictionary[int, Pucks.Goal] = {}
var _ages: Dictionary[int, float] = {}


func _process(delta: float) -> void:
	for id: int in _ages.keys():
		_ages[id] += delta
		if _ages[id] > RING_SECONDS:
			forget(null, id)
	queue_redraw()


func _draw() -> void:
	var middle: Vector2 = Pucks.RINK.get_center()
	draw_rect(Pucks.RINK, ICE)
	draw_line(middle - Vector2(0, 250), middle + Vector2(0, 250), LINES, 3)
	draw_circle(middle, 80, LINES, false, 3, true)
	for side: int in Pucks.GOALS.size():
		draw_rect(Pucks.GOALS[side], Color(COLORS[side], 0.2))
		draw_rect(Pucks.GOALS[side], COLORS[side], false, 3)
	draw_rect(Pucks.RINK.grow(3), LINES, false, 6)
	for id: int in _goals:
		var share: float = _ages[id] / RING_SECONDS
		var color: Color = Color(COLORS[_goals[id].scorer], 1 - share)
		draw_circle(_goals[id].position, 20 + 140 * sqrt(share), color, false, 6, true)


func cheer(goal: Pucks.Goal, id: int) -> void:
	_goals[id] = goal
	_ages[id] = 0.0


func forget(_goal: Pucks.Goal, id: int) -> void:
	_goals.erase(id)
	_ages.erase(id)
