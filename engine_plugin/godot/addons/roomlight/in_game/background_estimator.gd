@tool
extends RefCounted
## An estimator on its own thread, which loads its graphs when it is first needed.
##
## A subclass's job returns a Dictionary with an "error" or an "output", or neither.

const Estimator := preload("estimator.gd")
const Frame := preload("../headset/frame.gd")
const Worker := preload("worker.gd")

const UNREADABLE_FRAME := "An image of the capture is missing or damaged."

## The last job's error. After an error in loading, no other job runs.
var problem := ""
## The width at which frames lose nothing; 0 until the graphs are loaded.
var image_width := 0

var _only_matte: bool
var _estimator := Estimator.new()
var _worker := Worker.new()
var _has_started := false
var _is_output_stale := false


func _init(only_matte: bool) -> void:
	_only_matte = only_matte


func is_loaded() -> bool:
	return image_width > 0


func is_idle() -> bool:
	return is_loaded() and _worker.is_idle()


## Call once per frame. Returns the output of the job that has finished since, or null.
func poll() -> Variant:
	if not _has_started:
		_has_started = true
		_worker.start_job(_load_graphs)
	var result: Variant = _worker.take_result()
	if result == null:
		return null
	problem = result.get("error", "")
	image_width = result.get("image_width", image_width)
	var output: Variant = null if _is_output_stale else result.get("output")
	_is_output_stale = false
	return output


## Drops the output of the job in progress.
func discard_output() -> void:
	_is_output_stale = not _worker.is_idle()


func stop() -> void:
	_estimator.is_cancelled = true
	_worker.stop()


func _load_graphs() -> Dictionary:
	var error := _estimator.load_graphs(_only_matte)
	return {"error": error} if error else {"image_width": _estimator.get_image_size().x}
