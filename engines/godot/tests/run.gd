extends SceneTree
## Runs every method of this script whose name begins with `test_`. A test passes only if it
## returns true, so a script error fails it.

const Everything := preload("res://everything.gd")


func _initialize():
	_run.call_deferred()


func _run():
	var names := get_method_list().map(func(it): return it.name)
	var tests := names.filter(func(it): return it.begins_with("test_"))
	var failed := tests.filter(func(it): return call(it) != true)
	print("%d of %d tests passed" % [tests.size() - failed.size(), tests.size()])
	failed.map(func(it): print("failed: ", it))
	quit(1 if failed or tests.is_empty() else 0)


## A game with these members, whose step is this line.
func game(members, step := "pass") -> Script:
	var script := GDScript.new()
	var source := "extends TickloomGame\n%s\nfunc _step(step: TickloomStep) -> void:\n\t%s\n"
	script.source_code = source % [members, step]
	script.reload()
	return script


func has(text, words) -> bool:
	if not words in text:
		print("expected `%s` in: %s" % [words, text])
	return words in text


func finds(script, words) -> bool:
	var check := TickloomCheck.new()
	check.game = script
	check.seconds = 2
	return not check.sync_test() and words.all(func(it): return has(check.report, it))


func offline(script, properties := {}) -> TickloomSession:
	var session := TickloomSession.new()
	session.game = script
	for name in properties:
		session.set(name, properties[name])
	root.add_child(session)
	session.queue_free()
	session.play_offline()
	return session


func play(session, frames):
	for _frame in frames:
		session.update(1.0 / 30)


func test_every_kind_of_value_survives_rollbacks_and_a_bad_link():
	var check := TickloomCheck.new()
	check.game = Everything
	var passed := check.sync_test() and check.bad_link(200, 10)
	return has(check.report, "tick=150") and passed and not "rollbacks=0" in check.report


func test_a_static_variable_is_named_with_the_variable_that_it_spoils():
	var script := game("static var calls := 0\nvar gold := 0", "calls += 1; gold = calls")
	return finds(script, ["gold is ", "the static variable `Game.calls` has changed"])


func test_a_variable_of_an_autoload_is_named():
	var script := game("var gold := 0", "Tally.hits += 1; gold = Tally.hits")
	return finds(script, ["gold is ", "the variable `Tally.hits` has changed"])


func test_godots_own_randomness_is_found_inside_an_object():
	var members := "class Ship:\n\tvar at := Vector2()\nvar ships: Array[Ship] = [Ship.new()]"
	return finds(game(members, "ships[0].at.y = randf()"), ["ships[0].at.y is ", "randi()"])


func test_a_bad_link_names_the_variable_that_differs():
	var check := TickloomCheck.new()
	check.game = game("static var calls := 0\nvar gold := 0", "calls += 1; gold = calls")
	check.seconds = 5
	return not check.bad_link(100, 5) and has(check.report, "Game.calls")


func test_what_cannot_be_state_is_refused_with_its_path():
	var ship := "class Ship:\n\tvar part\nvar ships: Array[Ship] = [Ship.new(), Ship.new()]"
	var cases := {
		"ships[1].part = step.get_meta('x', Engine.get_main_loop().root)":
		["`ships[1].part` holds a Window", "is a node"],
		"ships[0].part = _step": ["`ships[0].part` holds a Callable"],
		"ships[1].part = ships[0]": ["`ships[1].part` refers to something"],
		"ships[0].part = self": ["`ships[0].part` refers to something"],
		"ships[0].part = {'a': ships}": ["`ships[0].part[a]` refers to something"],
		"ships[0].part = PackedInt32Array([1]); ships[1].part = ships[0].part":
		["`ships[1].part` refers to something"],
		"ships[0].part = RandomNumberGenerator.new()": ["use a TickloomRng"],
		"ships[0].part = Resource.new()": ["is a resource"],
		"ships[0].part = [ships[0].part]": ["nests more than 48 deep"],
		"ships[0].part = TickloomMap.create(2, 2, [])": ["must be made in `_start`"],
	}
	return cases.keys().all(func(line): return finds(game(ship, line), cases[line]))


func test_classes_that_a_rollback_cannot_remake_are_refused():
	var needy := "class Ship:\n\tfunc _init(_size): pass\nvar ship := Ship.new(3)"
	var setter := "class Ship:\n\tvar hull := 0:\n\t\tset(it): hull = it\nvar ship := Ship.new()"
	return (
		finds(game(needy), ["`ship` holds a Ship", "defaults"])
		and finds(game(setter), ["a setter for `hull`"])
		and finds(get_script(), ["extends TickloomGame"])
	)


func test_a_script_error_ends_the_session_with_that_error():
	var session := offline(game("var list := []", "if step.tick == 3: list.append(list[7])"))
	var reasons := []
	session.failed.connect(reasons.append)
	play(session, 30)
	return (
		session.status() == &"failed"
		and session.state() == null
		and reasons.size() == 1
		and has(reasons[0], "in the step to tick 3: Out of bounds get index '7'")
	)


func test_a_step_that_cannot_be_run_or_tests_nothing_is_refused():
	var stepless := GDScript.new()
	stepless.source_code = "extends TickloomGame\n"
	stepless.reload()
	var cases := {
		"await Engine.get_main_loop().process_frame": ["has an `await`"],
		"step.finish([0, 1])": ["1 is the best"],
		"step.finish([1])": ["needs 2 ranks"],
		"step.defeat(2)": ["got seat 2"],
		"pass": ["`_bot` gave no command"],
	}
	return (
		cases.keys().all(func(line): return finds(game("", line), cases[line]))
		and finds(stepless, ["no method `_step`"])
	)


func test_a_start_that_fails_leaves_the_running_match_alone():
	var session := offline(game("var gold := 0", "gold += 1"))
	play(session, 20)
	if session.join("nowhere") or session.watch_replay(PackedByteArray()):
		return false
	play(session, 10)
	return has(session.last_error(), "the replay is empty") and session.state().gold > 20


func test_a_command_of_another_type_is_refused():
	var session := offline(Everything)
	var order := Everything.Order.new()
	order.goal.x = NAN
	return (
		not session.submit("north")
		and has(session.last_error(), "of the type String")
		and not session.submit(order)
		and has(session.last_error(), "NaN")
		and not session.submit(null)
		and not session.submit(Everything.Pet.new())
		and session.submit(Everything.Order.new())
	)


func test_a_change_to_the_drawn_state_reaches_no_simulation():
	var session := offline(game("var gold := 0", "gold += 1"))
	play(session, 20)
	session.state().gold = 1000
	play(session, 5)
	return session.state().gold == session.tick() and session.tick() > 10


func test_a_lobby_a_result_and_a_rematch():
	var session := offline(Everything, {"use_lobby": true, "player_name": "North"})
	var seen := []
	session.status_changed.connect(seen.append)
	session.rematch_started.connect(seen.append.bind(&"rematch"))
	play(session, 10)
	if session.participants()[0].name != "North" or session.set_options("moon"):
		return false
	var refusal := session.last_error()
	session.set_loadout(1, "elves")
	play(session, 10)
	session.set_ready(true)
	play(session, 200)
	var had_ended: bool = session.result().tick == 150 and session.setup().loadout_of(1) == "elves"
	session.rematch()
	play(session, 20)
	return (
		has(refusal, "no such map")
		and had_ended
		and has(str(seen), '&"ended", &"rematch"')
		and session.status() == &"lobby"
	)


func test_a_replay_and_a_save_give_the_state_that_was_played():
	var session := offline(Everything)
	var events := []
	session.event_confirmed.connect(func(order, _id): events.append(order.goal))
	play(session, 20)
	var order = session.state()._bot(0, TickloomRng.seeded(5))
	session.submit(order)
	play(session, 60)
	var resumed := offline(Everything, {"saved_match": session.save()})
	play(session, 100)
	play(resumed, 100)

	var viewer := offline(Everything)
	viewer.watch_replay(session.recording())
	viewer.seek(120)
	viewer.seek(0)
	var began_empty: bool = viewer.state().pets.is_empty()
	play(viewer, 160)
	return (
		events == [order.goal]
		and began_empty
		and viewer.result().hash == session.result().hash
		and resumed.result().hash == session.result().hash
		and not viewer.watch_replay("not a replay".to_utf8_buffer())
	)


func test_nodes_follow_the_state_and_outlast_a_short_absence():
	var members := "class Ship:\n\tvar position := Vector2()\nvar ships := {}"
	var line := "ships = {} if step.tick in range(20, 25) else {7: Ship.new()}"
	var session := offline(game(members, line + "\n\tif ships: ships[7].position.x = step.tick"))
	var views := TickloomViews.new()
	var model := Node2D.new()
	views.scene = PackedScene.new()
	views.scene.pack(model)
	model.free()
	views.session = session
	views.variable = &"ships"
	session.add_child(views)
	var nodes := {}
	for _frame in 40:
		play(session, 1)
		views._process(1.0 / 30)
		nodes[views.node_of(7)] = true
	return nodes.size() == 2 and absf(views.node_of(7).position.x - session.tick()) < 2
