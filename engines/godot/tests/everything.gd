extends TickloomGame
## Holds every kind of value that a state can, and keeps changing them all.

const NAMES: Array[String] = ["ash", "birch", "céder"]

var rng: TickloomRng
var map: TickloomMap
var flag := false
var label := ""
var key := &""
var anything
var place := Transform3D.IDENTITY
var tint := Color.BLACK
var bounds := Rect2i()
var numbers := PackedFloat64Array()
var words := PackedStringArray()
var constant: Array[String] = NAMES
var loose := []
var rows: Array[Array] = []
var pets: Dictionary[Vector3i, Pet] = {}
var favourite: Pet
var pairs := 0


class Pet:
	var age := 0
	var young: Array[Pet] = []


class Dog:
	extends Pet
	var tricks := {}


class Order:
	var goal := Vector2.ZERO
	var units := PackedInt32Array()


func _info() -> TickloomInfo:
	var info := TickloomInfo.new("everything", 1)
	info.last_tick = 150
	info.rematch_time = 60.0
	return info


func _command() -> Variant:
	return Order.new()


func _accept(setup: TickloomSetup) -> String:
	return "there is no such map" if setup.options() == "moon" else ""


func _start(setup: TickloomSetup) -> void:
	rng = TickloomRng.seeded(setup.seed())
	map = TickloomMap.create(24, 24, [])
	for number in 14:
		map.add_agent(TickloomName.root(number), Vector2(2, 2 + number), 0.4, 0.3)


func _step(step: TickloomStep) -> void:
	for command in step.commands:
		pets[command.name] = Dog.new() if rng.chance(0.5) else Pet.new()
		for unit in command.value.units:
			map.go_to(TickloomName.root(absi(unit)), command.value.goal)
		step.emit(command.value)
	if pets.size() > 5:
		pets.erase(pets.keys()[rng.below(5)])
	for pet in pets.values():
		pet.age += 1
		if pet is Dog:
			pet.tricks[pet.age % 3] = [rng.randf(), Vector2i(pet.age, 1)]
		elif pet.age == 4:
			pet.young.append(Dog.new())
	if step.tick % 20 == 0:
		map.set_cost(Rect2i(rng.randi_range(8, 16), rng.below(20), 2, 2), 0)
	map.step()

	var points := PackedVector2Array()
	for number in 14:
		points.append(map.position_of(TickloomName.root(number)))
	pairs = TickloomGrid.of(points, Rect2(0, 0, 24, 24), 2).pairs(1.5).size()
	var typed: Array[int] = [step.tick, pairs]
	rows = [typed, map.find_path(Vector2i(0, 0), Vector2i(23, 23)), [null, "x"]]
	loose = rows[0].duplicate()
	rng.shuffle(loose)
	flag = not flag
	label = NAMES[step.tick % 3]
	key = label
	anything = [null, 1.5, Pet.new(), {label: PackedByteArray([1])}][step.tick % 4]
	favourite = [null, Pet.new(), Dog.new()][step.tick % 3]
	place.origin.x += TickloomMath.sin(step.tick)
	tint.g = rng.randf()
	bounds = bounds.grow(1)
	numbers = numbers.slice(-3) + PackedFloat64Array([rng.randf()])
	words = PackedStringArray(constant.slice(step.tick % 3))


func _bot(_player: int, dice: TickloomRng) -> Variant:
	var order := Order.new()
	order.goal = Vector2(dice.below(24), dice.below(24))
	order.units = range(dice.randi_range(1, 14))
	return order
