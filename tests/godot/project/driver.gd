extends SceneTree
## Runs the scripts that a test sends, one at a time. No frame advances between scripts.

var _peer := StreamPeerTCP.new()
var _errors := ErrorLog.new()


class ErrorLog:
	extends Logger

	var lines := []
	var mutex := Mutex.new()

	func _log_error(
		_function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_notify: bool,
		type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if type != ERROR_TYPE_WARNING:
			mutex.lock()
			lines.append(
				{"script": type != ERROR_TYPE_ERROR, "text": [file, line, code, rationale]}
			)
			mutex.unlock()

	func take_lines() -> Array:
		mutex.lock()
		var taken := lines
		lines = []
		mutex.unlock()
		return taken


func _initialize() -> void:
	OS.add_logger(_errors)
	# Rendering is slow, so tests request it explicitly. OpenXR needs every frame rendered.
	RenderingServer.render_loop_enabled = XRServer.primary_interface != null
	_peer.connect_to_host("127.0.0.1", int(OS.get_cmdline_user_args()[0]))
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(5)
		_peer.poll()
	await process_frame
	while true:
		var size := _peer.get_data(4)
		if size[0] != OK:
			break
		var request: Dictionary = JSON.parse_string(_peer.get_utf8_string(size[1].decode_u32(0)))
		var script := GDScript.new()
		script.source_code = request.source
		var result: Variant
		if script.reload() == OK:
			var runner: RefCounted = script.new()
			result = await runner.run(request.arguments)
		var reply := {"result": _to_json_value(result), "errors": _errors.take_lines()}
		_peer.put_utf8_string(JSON.stringify(reply, "", false, true))
	OS.remove_logger(_errors)
	quit()


func _to_json_value(value: Variant) -> Variant:
	var json_value: Variant = value
	if value is Image:
		value.convert(Image.FORMAT_RGBA8)
		json_value = {"image": _to_json_value(value.get_data()), "width": value.get_width()}
	elif value is PackedByteArray:
		json_value = Marshalls.raw_to_base64(value) if value else ""
	elif value is Vector3:
		json_value = [value.x, value.y, value.z]
	elif value is Transform3D:
		json_value = _to_json_value([value.basis.x, value.basis.y, value.basis.z, value.origin])
	elif value is Dictionary:
		json_value = {}
		for key: Variant in value:
			json_value[key] = _to_json_value(value[key])
	elif typeof(value) >= TYPE_ARRAY:
		json_value = Array(Array(value), TYPE_NIL, &"", null).map(_to_json_value)
	return json_value
