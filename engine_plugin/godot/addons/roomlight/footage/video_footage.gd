@tool
extends VideoStreamPlayer
## Plays an Ogg Theora video in a loop. It has the same interface as capture_footage.gd.

const Frame := preload("../headset/frame.gd")

var problem := ""

var _frame_count := 0


func _init(path: String) -> void:
	visible = false
	process_priority = -1  # Decodes before the backdrop takes a frame.
	if path.get_extension().to_lower() != "ogv":
		problem = 'Godot plays only Ogg Theora. Convert it: ffmpeg -i "%s" -q:v 8 video.ogv' % path
		return
	var theora := VideoStreamTheora.new()
	theora.file = path
	stream = theora
	if not get_stream_length():
		problem = "Cannot decode the video %s." % path
	autoplay = problem == ""
	finished.connect(play)


func _ready() -> void:
	stream_position = 0.0  # Seeking decodes the first frame at once.


## Returns the current frame, or null if the video is not playing. The player keeps its own time.
func take_frame(_delta: float) -> Frame:
	if not is_playing():
		return null
	_frame_count += 1
	var frame := Frame.new()
	frame.id = _frame_count
	frame.image = get_video_texture().get_image()
	frame.time_s = stream_position
	frame.set_intrinsics({})
	return frame
