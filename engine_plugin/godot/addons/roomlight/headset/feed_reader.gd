@tool
extends "shader_reader.gd"
## Reads a camera feed or a texture back to the CPU, downscaled and converted to RGB on the GPU.

const SHADER := preload("feed.gdshader")

var _planes: Array[Texture2D] = []
var _feed: CameraFeed


## One of [param feed] and [param texture] is null.
func _init(feed: CameraFeed, texture: Texture2D) -> void:
	super(SHADER)
	_feed = feed
	if texture:
		_planes.append(texture)
		return
	for which_feed: int in [CameraServer.FEED_Y_IMAGE, CameraServer.FEED_CBCR_IMAGE]:
		var plane := CameraTexture.new()
		plane.which_feed = which_feed as CameraServer.FeedImage
		plane.camera_feed_id = feed.get_id()
		_planes.append(plane)


func can_read() -> bool:
	return not is_busy() and _planes[0].get_width() > 1


func read_frame(max_width: int, callback: Callable) -> void:
	var feed_size := _planes[0].get_size()
	var reduction := maxf(1.0, feed_size.x / max_width)
	var has_two_planes := _feed != null and _feed.get_datatype() == CameraFeed.FEED_YCBCR_SEP
	material.set_shader_parameter(&"first_plane", _planes[0].get_rid())
	material.set_shader_parameter(&"chroma_plane", _planes[-1].get_rid())
	material.set_shader_parameter(&"two_planes", has_two_planes)
	material.set_shader_parameter(&"taps_per_axis", ceili(reduction / 2.0))
	read_image(Vector2i((feed_size / reduction).round()), callback)
