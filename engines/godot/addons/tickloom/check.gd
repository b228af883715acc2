extends SceneTree
## Checks a game with no window, and exits with 1 if it is not deterministic.

const USAGE: String = (
	"usage: godot --headless -s addons/tickloom/check.gd -- GAME.gd"
	+ " [--players=2] [--seconds=20] [--seed=1] [--rtt=200] [--loss=10] [--replay=FILE]"
)

var _numbers: Dictionary[String, int] = {
	"--players": 2, "--seconds": 20, "--seed": 1, "--rtt": 200, "--loss": 10
}
var _game: String = ""
var _replay: String = ""


func _initialize() -> void:
	# The autoloads are ready by then.
	_run.call_deferred()


func _run() -> void:
	var problem: String = _read_arguments()
	if problem:
		printerr("error: %s\n%s" % [problem, USAGE])
		quit(2)
		return
	var check: TickloomCheck = TickloomCheck.new()
	check.game = load(_game)
	check.setup = TickloomSetup.create(_numbers["--seed"], _numbers["--players"])
	check.seconds = _numbers["--seconds"]
	var passed: bool
	if _replay:
		passed = _tell("replay", check.verify_replay(FileAccess.get_file_as_bytes(_replay)), check)
	else:
		passed = (
			_tell("sync test", check.sync_test(), check)
			and _tell("bad link", check.bad_link(_numbers["--rtt"], _numbers["--loss"]), check)
		)
	quit(0 if passed else 1)


func _tell(what: String, passed: bool, check: TickloomCheck) -> bool:
	print("%s %s: %s" % [what, "passed" if passed else "FAILED", check.report])
	return passed


func _read_arguments() -> String:
	for argument: String in OS.get_cmdline_user_args():
		var flag: String = argument.get_slice("=", 0)
		var value: String = argument.substr(flag.length() + 1)
		var limit: int = {"--players": 64, "--loss": 50, "--seed": 1 << 62}.get(flag, 10_000)
		if flag == "--replay":
			_replay = value
		elif flag in _numbers:
			if not value.is_valid_int() or value.to_int() < 0 or value.to_int() > limit:
				return "%s needs a number from 0 to %d" % [flag, limit]
			_numbers[flag] = value.to_int()
		elif flag.begins_with("-") or _game:
			return "%s is not understood" % argument
		else:
			_game = argument
	if _replay and not FileAccess.file_exists(_replay):
		return "there is no file `%s`" % _replay
	return "" if ResourceLoader.exists(_game, "Script") else "there is no script `%s`" % _game
