@tool
extends EditorPlugin
## Runs check.gd on the script that is open in the editor, and prints what it finds.

const MENU_ITEM: String = "Tickloom: Check the open game"

var _thread: Thread


func _enter_tree() -> void:
	add_tool_menu_item(MENU_ITEM, _check_open_game)


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)
	if _thread != null:
		_thread.wait_to_finish()


func _check_open_game() -> void:
	var game: Script = EditorInterface.get_script_editor().get_current_script()
	if game == null:
		push_warning("Tickloom: open the script that extends TickloomGame first.")
	elif _thread == null:
		print("Tickloom: checking %s, as it is saved…" % game.resource_path)
		var own: Script = get_script()
		var check: String = own.resource_path.get_base_dir().path_join("check.gd")
		var project: String = ProjectSettings.globalize_path("res://")
		_thread = Thread.new()
		_thread.start(
			_run.bind(["--headless", "--path", project, "-s", check, "--", game.resource_path])
		)


# The editor gives a game no autoloads and no static variables, so it runs in a process of its own.
func _run(arguments: PackedStringArray) -> void:
	var output: Array = []
	var code: int = OS.execute(OS.get_executable_path(), arguments, output, true)
	_finish.call_deferred(code == 0, "".join(output))


func _finish(passed: bool, output: String) -> void:
	_thread.wait_to_finish()
	_thread = null
	print(output)
	var problem: String = "found a fault" if "FAILED" in output else "could not run the check"
	EditorInterface.get_editor_toaster().push_toast(
		"Tickloom found nothing." if passed else "Tickloom %s: see Output." % problem,
		EditorToaster.SEVERITY_INFO if passed else EditorToaster.SEVERITY_ERROR
	)
