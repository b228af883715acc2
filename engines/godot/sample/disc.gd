extends Node2D
## Draws a skater or a puck.

var _radius: float = 0.0
var _color: Color = Color("e8edf5")
var _heading: Vector2


func _draw() -> void:
	draw_circle(Vector2(0, 4), _radius + 2, Color(0, 0, 0, 0.3), true, -1, true)
	draw_circle(Vector2.ZERO, _radius, _color, true, -1, true)
	draw_circle(Vector2.ZERO, _radius * 0.7, _color.darkened(0.25), true, -1, true)
	draw_circle(_heading * _radius * 0.3, _radius * 0.35, _color.lightened(0.3), true, -1, true)


func _follow(body: TickloomBody) -> void:
	_radius = body.radius
	var skater: Pucks.Skater = body as Pucks.Skater
	if skater != null:
		_color = Rink.COLORS[skater.player]
		_heading = skater.heading
	queue_redraw()
