extends Node3D
## Prints each graph's error on its recorded step, and its time. It opens no camera and no socket.

const Estimator := preload("estimator.gd")
const Manifest := preload("manifest.gd")

const MAX_STEP_BYTES := 64 << 20

var _thread := Thread.new()

@onready var _label: Label3D = $Camera/Report


func _ready() -> void:
	var xr := XRServer.find_interface("OpenXR")
	get_viewport().use_xr = xr != null and xr.is_initialized()
	_thread.start(func() -> void: _show_report.call_deferred(check_graphs()))


func _exit_tree() -> void:
	_thread.wait_to_finish()


## Returns the report's lines. The last is "PASSED" or "FAILED".
static func check_graphs() -> PackedStringArray:
	var estimator := Estimator.new()
	var error := estimator.load_graphs()
	if error:
		return [error, "FAILED"]
	var manifest := Manifest.new()
	var lines := PackedStringArray(["%s, %s" % [OS.get_name(), OS.get_model_name()]])
	var has_passed := true
	for entry: Dictionary in manifest.entries:
		var step := manifest.read_file(entry.step_file)
		if step:
			step = step.decompress_dynamic(MAX_STEP_BYTES, FileAccess.COMPRESSION_GZIP)
		var result: Variant = estimator.check_step(entry.name, step)
		has_passed = has_passed and result is not String and result[0] <= entry.tolerance
		if result is not String:
			result = "error %.6f of %s, %.1f ms" % [result[0], entry.tolerance, 1e3 * result[1]]
		lines.append("%s: %s" % [entry.name, result])
	lines.append("PASSED" if has_passed else "FAILED")
	return lines


func _show_report(lines: PackedStringArray) -> void:
	_label.text = "\n".join(lines)
	for line in lines:
		print("roomlight self-test: ", line)
	if DisplayServer.get_name() == "headless":
		get_tree().quit(0 if lines[-1] == "PASSED" else 1)
