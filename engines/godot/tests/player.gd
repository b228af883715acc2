extends SceneTree
## Plays coins.gd through a relay: player.gd -- URL SEAT_FILE. If that file is there, it rejoins.

var session := TickloomSession.new()
var dice := TickloomRng.seeded(OS.get_process_id())
var seat_file := OS.get_cmdline_user_args()[1]
var first_tick := -1
var events := 0
var loss := 0.0


func _initialize():
	Engine.max_fps = 60
	session.game = load("res://coins.gd")
	session.new_setup = TickloomSetup.create(7, 3)
	session.simulated_round_trip_ms = 80
	session.simulated_loss_percent = 10
	session.updating.connect(_play)
	session.event_confirmed.connect(func(_event, _id): events += 1)
	session.ended.connect(_report)
	session.failed.connect(func(_reason): quit(1))
	root.add_child(session)
	var url := OS.get_cmdline_user_args()[0]
	if FileAccess.file_exists(seat_file):
		session.rejoin(url, FileAccess.get_file_as_bytes(seat_file))
	else:
		session.join(url)
		FileAccess.open(seat_file, FileAccess.WRITE).store_buffer(session.secret())


func _play():
	if session.status() != &"playing":
		return
	first_tick = session.tick() if first_tick < 0 else first_tick
	loss = maxf(loss, session.stats().loss)
	if session.tick() > 330:
		printerr("it is past tick 330")
	var command = session.state()._bot(session.player(), dice)
	if command != null and dice.chance(0.1):
		session.submit(command)


func _report(result):
	var stats := session.stats()
	var figures := [result.tick, result.hash, stats.commands, stats.rollbacks, stats.heals]
	figures += [loss, events, first_tick]
	print(
		"tick=%d hash=%s commands=%d rollbacks=%d heals=%d loss=%.2f events=%d first=%d" % figures
	)
	FileAccess.open(seat_file + ".tkr", FileAccess.WRITE).store_buffer(session.recording())
	session.leave()
	quit()
