class_name TickloomViews
extends Node
## Keeps one node for each object in a variable of the state, and moves it smoothly.
##
## A node with a method [code]_follow(item)[/code] is handed its object in each frame. One whose
## object has gone is taken out of the tree, and comes back as it was if a correction brings the
## object back.

## How many ticks a node is kept after its object has gone.
const KEPT_TICKS: int = 60

## The session whose state is shown.
@export var session: TickloomSession
## The name of the game's variable: a dictionary of objects, whose keys tell them apart, or an
## array of objects that keep their places.
@export var variable: StringName
## What is made for each object. Its root is a [Node2D] or a [Node3D].
@export var scene: PackedScene
## The name of the objects' variable that says where they are. Leave it empty to place no node.
@export var position_variable: StringName = &"position"
## A move of more than this is shown at once.
@export var snap_distance: float = 100.0

var _smoother: TickloomSmoother
var _nodes: Dictionary[Variant, Node] = {}
## The tick on which each key's object was last there.
var _seen: Dictionary[Variant, int] = {}


func _ready() -> void:
	_smoother = TickloomSmoother.create(snap_distance)
	if session == null or scene == null:
		_give_up("set `session` and `scene` before it enters the tree")
	else:
		session.rematch_started.connect(_clear)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_clear()


func _process(delta: float) -> void:
	var state: TickloomGame = session.state()
	if state == null:
		_clear()
		return
	var items: Dictionary = _items_of(state)
	_smoother.begin_frame(session, delta)
	for key: Variant in items:
		var item: Object = items[key]
		if item != null:
			_show(key, item)
	for key: Variant in _nodes.keys():
		if items.get(key) == null:
			_retire(key)


## The node for a key of the dictionary or a place in the array, or null.
func node_of(key: Variant) -> Node:
	var node: Node = _nodes.get(key)
	return node if node != null and node.is_inside_tree() else null


func _items_of(state: TickloomGame) -> Dictionary:
	var items: Variant = state.get(variable)
	if items is Dictionary:
		return items
	var by_place: Dictionary = {}
	if items is Array:
		for item: Variant in items:
			by_place[by_place.size()] = item
	else:
		_give_up("the game has no dictionary or array `%s`" % variable)
	return by_place


func _give_up(why: String) -> void:
	if is_processing():
		push_error("%s: %s" % [name, why])
	set_process(false)


func _show(key: Variant, item: Object) -> void:
	if not _nodes.has(key):
		_nodes[key] = scene.instantiate()
	var node: Node = _nodes[key]
	_seen[key] = session.tick()
	if node.get_parent() == null:
		add_child(node)
	var place: Variant = item.get(position_variable)
	if place is Vector2:
		var flat: Vector2 = place
		node.set(&"position", _smoother.place(node.get_instance_id(), flat))
	elif place is Vector3:
		var spatial: Vector3 = place
		node.set(&"position", _smoother.place_3d(node.get_instance_id(), spatial))
	elif position_variable:
		_give_up("`position_variable` is `%s`, which is no vector" % position_variable)
	if node.has_method(&"_follow"):
		node.call(&"_follow", item)


func _retire(key: Variant) -> void:
	var node: Node = _nodes[key]
	if node.get_parent() != null:
		remove_child(node)
	if absi(session.tick() - _seen[key]) > KEPT_TICKS:
		node.queue_free()
		_nodes.erase(key)
		_seen.erase(key)


func _clear() -> void:
	for node: Variant in _nodes.values():
		if is_instance_valid(node):
			var live: Node = node
			live.queue_free()
	_nodes.clear()
	_seen.clear()
