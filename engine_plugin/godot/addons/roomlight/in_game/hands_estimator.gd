@tool
extends "background_estimator.gd"
## Finds the hands in the background. Its outputs are cut-outs.

const GraphCutout := preload("../scene/graph_cutout.gd")

const MIN_FRAME_INTERVAL_S := 0.025
const TENSOR_NAMES := [
	"patch_boxes", "patch_logits", "patch_distances_m", "matte_coefficients", "joints"
]

var _frame_time_s := -INF


func _init() -> void:
	super(true)


func is_frame_due(now_s: float) -> bool:
	return is_idle() and now_s >= _frame_time_s + MIN_FRAME_INTERVAL_S


## [param get_frame] is called on the thread.
func submit_frame(get_frame: Callable, now_s: float) -> void:
	_frame_time_s = now_s
	_worker.start_job(_estimate_hands.bind(get_frame, now_s))


func _estimate_hands(get_frame: Callable, time_s: float) -> Dictionary:
	var frame: Frame = get_frame.call()
	var error := _estimator.estimate_hands(frame, time_s) if frame else UNREADABLE_FRAME
	if error:
		return {"error": error}
	var tensors := {}
	for name: String in TENSOR_NAMES:
		tensors[name] = _estimator.get_tensor(name)
	return {"output": GraphCutout.create_cutout(tensors, frame.image, frame.intrinsics, frame.pose)}
