@tool
extends RefCounted
## Measures frame durations independently of [member Engine.time_scale].

var _time_scale := Engine.time_scale
var _ticks_usec := Time.get_ticks_usec()


## Call once a frame. Prefers [param scaled_delta], which follows Movie Maker's fixed frame rate.
func measure_delta(scaled_delta: float) -> float:
	var ticks_usec := Time.get_ticks_usec()
	var delta := (ticks_usec - _ticks_usec) / 1e6
	# In a frame that changes the time scale, scaled_delta may have either scale.
	if Engine.time_scale == _time_scale and _time_scale > 0.0:
		delta = scaled_delta / _time_scale
	_time_scale = Engine.time_scale
	_ticks_usec = ticks_usec
	return delta
