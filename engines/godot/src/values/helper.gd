extends Logger
## Does for the native library what only a script can: hears errors, and makes typed containers.

## The first error on the game's thread since this was cleared.
var error: String = ""
var _thread: int = OS.get_thread_caller_id()


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	script_backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_WARNING or OS.get_thread_caller_id() != _thread or error:
		return
	var place: Array = [function, file, line]
	for trace: ScriptBacktrace in script_backtraces:
		if not trace.is_empty():
			place = [trace.get_frame_function(0), trace.get_frame_file(0), trace.get_frame_line(0)]
	error = (rationale if rationale else code) + " (in %s, at %s:%d)" % place


func typed_array(items: Array, kind: int, native: StringName, script: Variant) -> Array:
	return Array(items, kind, native, script)


func typed_dictionary(
	entries: Dictionary,
	key_kind: int,
	key_native: StringName,
	key_script: Variant,
	kind: int,
	native: StringName,
	script: Variant
) -> Dictionary:
	return Dictionary(entries, key_kind, key_native, key_script, kind, native, script)
