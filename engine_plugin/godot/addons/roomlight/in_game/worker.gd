@tool
extends RefCounted
## A thread that runs one job at a time. Only the main thread calls these functions.

var _thread := Thread.new()
var _job_posted := Semaphore.new()
var _job_finished := Semaphore.new()
var _job := Callable()
var _result: Variant
var _is_running := false


## Whether a job may start: none is running, and the last one's result has been taken.
func is_idle() -> bool:
	return not _job


func start_job(job: Callable) -> void:
	if not _thread.is_started():
		_thread.start(_run_jobs)
	_job = job
	_is_running = true
	_job_posted.post()


## The finished job's result, once. Otherwise null.
func take_result() -> Variant:
	if is_idle() or _is_running and not _job_finished.try_wait():
		return null
	_is_running = false
	_job = Callable()
	return _result


## Blocks until no job is running. The result remains to be taken.
func wait_for_job() -> void:
	if _is_running:
		_job_finished.wait()
		_is_running = false


## Must be called before the worker is released.
func stop() -> void:
	wait_for_job()
	_job = Callable()
	if _thread.is_started():
		_job_posted.post()
		_thread.wait_to_finish()


func _run_jobs() -> void:
	_job_posted.wait()
	while _job:
		_result = _job.call()
		_job_finished.post()
		_job_posted.wait()
