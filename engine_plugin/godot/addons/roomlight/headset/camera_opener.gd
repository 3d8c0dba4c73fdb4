@tool
extends RefCounted
## Opens a camera feed. The caller retries while the permission or the camera is missing.

const Camera2 := preload("camera2.gd")
const CameraPermission := preload("camera_permission.gd")
const Lens := preload("../lens.gd")

var permission := CameraPermission.new()
## Null until a feed is active.
var feed: CameraFeed
## The active camera's intrinsics and mount, if the system reports them.
var lens: Lens

var _has_requested_permission := false
var _owns_activation := false


## An empty [param feed_name] selects the left passthrough camera. Returns an error, or "".
func open(feed_name: String, width: int) -> String:
	var permission_problem := permission.get_problem()
	if permission_problem:
		if not _has_requested_permission:
			_has_requested_permission = true
			permission.request()
		return permission_problem
	if _has_requested_permission and CameraServer.monitoring_feeds and not _is_any_feed_active():
		CameraServer.monitoring_feeds = false  # A list made before the grant lacks cameras.
	_has_requested_permission = false
	CameraServer.monitoring_feeds = true
	for candidate in CameraServer.feeds():
		var id := Camera2.get_camera_id(candidate)
		if feed_name and feed_name not in candidate.get_name():
			continue
		var characteristics := Camera2.read_characteristics(id)
		if feed_name or Camera2.is_left_passthrough(id, characteristics):
			lens = Camera2.create_lens(characteristics)
			return _activate_feed(candidate, width)
	var names := CameraServer.feeds().map(
		func(other: CameraFeed) -> String: return other.get_name()
	)
	return "No %s camera among %s." % ['"%s"' % feed_name if feed_name else "passthrough", names]


## Deactivates the feed only if this object activated it.
func close() -> void:
	if feed and _owns_activation:
		feed.feed_is_active = false
	feed = null


## The index of the best format; -1 when there is none.
##
## Among those at least [param min_width] wide (or else the widest) it is the tallest in proportion,
## since the others crop the ceiling and the hands from the sensor's view. Ties go to the smallest.
static func select_format(formats: Array, min_width: int) -> int:
	var costs := formats.map(
		func(format: Dictionary) -> Array:
			var shortfall := maxi(min_width - format.width, 0)
			return [shortfall, snappedf(float(format.width) / format.height, 0.01), format.width]
	)
	return costs.find(costs.min())


func _activate_feed(candidate: CameraFeed, width: int) -> String:
	_owns_activation = not candidate.feed_is_active
	if _owns_activation:
		var format := select_format(candidate.formats, width)
		if format >= 0:
			candidate.set_format(format, {})
		candidate.feed_is_active = true
	if not candidate.feed_is_active:
		return 'The camera "%s" did not start. Is another app using it?' % candidate.get_name()
	feed = candidate
	return ""


static func _is_any_feed_active() -> bool:
	return CameraServer.feeds().any(func(other: CameraFeed) -> bool: return other.feed_is_active)
