@tool
extends RefCounted
## Estimates the light of each frame on the calling thread, with no CPU budget, for offline work.

const Estimator := preload("estimator.gd")
const Frame := preload("../headset/frame.gd")
const Lighting := preload("../lighting.gd")
const LightingReader := preload("lighting_reader.gd")

## The last error; empty when there is none.
var problem := ""

var _estimator := Estimator.new()
var _reader := LightingReader.new(_estimator)
var _is_loaded := false


func _init() -> void:
	problem = _estimator.load_graphs()
	_is_loaded = problem == ""


## Null after an error. A frame with an earlier time than the last starts a new room.
func estimate_light(frame: Frame) -> Lighting:
	if _is_loaded:
		problem = _estimator.estimate_light(frame, frame.time_s, 0.0)
	return null if problem else _reader.read_lighting(frame, [])
