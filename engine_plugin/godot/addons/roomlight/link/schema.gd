@tool
extends RefCounted
## The wire contract.

# Generated from protos/roomlight/v1/lighting.proto by `python -m protos.codegen`. Do not edit.

enum Space { CAMERA = 0, STAGE = 1 }
enum Eye { BOTH = 0, LEFT = 1, RIGHT = 2 }
enum Side { UNKNOWN = 0, LEFT = 1, RIGHT = 2 }
enum Encoding { JPEG = 0, RGB8 = 1, YCBCR = 2 }

const PATHS := {
	"Subscribe": "/roomlight.v1.LightingService/Subscribe",
	"Push": "/roomlight.v1.LightingService/Push",
	"SyncClock": "/roomlight.v1.LightingService/SyncClock",
}

## For each message, by field number: [name, type, whether it repeats, default if optional].
const MESSAGES := {
	"Vec3":
	{
		1: ["x", "float", false],
		2: ["y", "float", false],
		3: ["z", "float", false],
	},
	"Quat":
	{
		1: ["x", "float", false],
		2: ["y", "float", false],
		3: ["z", "float", false],
		4: ["w", "float", false],
	},
	"Rgb":
	{
		1: ["r", "float", false],
		2: ["g", "float", false],
		3: ["b", "float", false],
	},
	"Pose":
	{
		1: ["position", "Vec3", false],
		2: ["rotation", "Quat", false],
	},
	"Intrinsics":
	{
		1: ["width", "uint32", false],
		2: ["height", "uint32", false],
		3: ["fx", "float", false],
		4: ["fy", "float", false],
		5: ["cx", "float", false],
		6: ["cy", "float", false],
		7: ["distortion", "float", true],
		8: ["fisheye", "bool", false],
	},
	"FrameInfo":
	{
		1: ["id", "uint64", false],
		2: ["capture_time_s", "double", false],
		3: ["camera_to_world", "Pose", false],
		4: ["space", "enum", false],
	},
	"SubscribeRequest":
	{
		1: ["stream", "string", false],
		2: ["client_name", "string", false],
		3: ["client_id", "string", false],
		4: ["protocol_version", "uint32", false],
		5: ["skip_lighting", "bool", false],
		6: ["skip_hands", "bool", false],
		7: ["skip_panoramas", "bool", false],
	},
	"Update":
	{
		1: ["greeting", "Greeting", false],
		2: ["lighting", "Lighting", false],
		3: ["hands", "HandCutout", false],
	},
	"Greeting":
	{
		1: ["protocol_version", "uint32", false],
		2: ["sidecar_version", "string", false],
		3: ["stream", "string", false],
		4: ["cues", "string", true],
		5: ["wants_frames", "bool", false],
		6: ["wants_poses", "bool", false],
		7: ["max_frame_pixels", "uint32", false],
		8: ["max_message_bytes", "uint32", false],
	},
	"Light":
	{
		1: ["direction", "Vec3", false],
		2: ["position", "Vec3", false],
		3: ["color", "Rgb", false],
		4: ["intensity", "float", false],
		5: ["kelvin", "float", false],
		6: ["angular_size_deg", "float", false],
		7: ["confidence", "float", false],
		8: ["slot", "uint32", false],
	},
	"Panorama":
	{
		1: ["width", "uint32", false],
		2: ["height", "uint32", false],
		3: ["rgb9e5", "bytes", false],
	},
	"Harmonics":
	{
		1: ["coefficients", "float", true],
	},
	"LatticeClass":
	{
		1: ["size", "uint32", false],
		2: ["index", "uint32", false],
	},
	"HandsReading":
	{
		1: ["direction", "Vec3", false],
		2: ["confidence", "float", false],
		3: ["ambient_only", "bool", false],
		4: ["classes", "LatticeClass", true],
	},
	"PointLighting":
	{
		1: ["name", "string", false],
		2: ["position", "Vec3", false],
		3: ["key", "Light", false],
		4: ["harmonics", "Harmonics", false],
		5: ["remainder_harmonics", "Harmonics", false],
	},
	"Lighting":
	{
		1: ["frame", "FrameInfo", false],
		2: ["key", "Light", false],
		3: ["lesser", "Light", true],
		4: ["harmonics", "Harmonics", false],
		5: ["remainder_harmonics", "Harmonics", false],
		6: ["shape_id", "uint64", false],
		7: ["panorama", "Panorama", false],
		8: ["remainder_panorama", "Panorama", false],
		9: ["gain", "Rgb", false],
		10: ["coverage", "float", false],
		11: ["confidence", "float", false],
		12: ["hands", "HandsReading", false],
		13: ["points", "PointLighting", true],
		14: ["room_level", "float", false, 1.0],
		15: ["switch_count", "uint32", false],
	},
	"HandPatch":
	{
		1: ["eye", "enum", false],
		2: ["camera_to_world", "Pose", false],
		3: ["intrinsics", "Intrinsics", false],
		4: ["x", "uint32", false],
		5: ["y", "uint32", false],
		6: ["width", "uint32", false],
		7: ["height", "uint32", false],
		8: ["alpha_png", "bytes", false],
		9: ["color_jpeg", "bytes", false],
		10: ["distance_m", "float", false],
		11: ["side", "enum", false],
		12: ["palm_position", "Vec3", false],
		13: ["distances_m", "float", true],
	},
	"HandCutout":
	{
		1: ["frame", "FrameInfo", false],
		2: ["patches", "HandPatch", true],
	},
	"View":
	{
		1: ["encoding", "enum", false],
		2: ["width", "uint32", false],
		3: ["height", "uint32", false],
		4: ["data", "bytes", false],
		5: ["chroma", "bytes", false],
		6: ["intrinsics", "Intrinsics", false],
		7: ["camera_to_world", "Pose", false],
	},
	"Depth":
	{
		1: ["width", "uint32", false],
		2: ["height", "uint32", false],
		3: ["millimetres", "bytes", false],
		4: ["intrinsics", "Intrinsics", false],
		5: ["camera_to_world", "Pose", false],
		6: ["capture_time_s", "double", false],
	},
	"HandJoints":
	{
		1: ["side", "enum", false],
		2: ["positions", "float", true],
	},
	"Frame":
	{
		1: ["id", "uint64", false],
		2: ["capture_time_s", "double", false],
		3: ["views", "View", true],
		4: ["depth", "Depth", false],
		5: ["exposure", "float", false],
		6: ["hands", "HandJoints", true],
	},
	"Tracking":
	{
		1: ["time_s", "double", false],
		2: ["head_to_world", "Pose", false],
		3: ["hands", "HandJoints", true],
	},
	"Recentre":
	{
		1: ["old_to_new", "Pose", false],
	},
	"NamedPoint":
	{
		1: ["name", "string", false],
		2: ["position", "Vec3", false],
	},
	"Points":
	{
		1: ["points", "NamedPoint", true],
	},
	"PushRequest":
	{
		1: ["stream", "string", false],
		2: ["client_id", "string", false],
		3: ["frame", "Frame", false],
		4: ["tracking", "Tracking", false],
		5: ["recentre", "Recentre", false],
		6: ["points", "Points", false],
	},
	"PushReply":
	{
		1: ["frame_id", "uint64", false],
		2: ["error", "string", false],
	},
	"ClockRequest":
	{
		1: ["client_time_s", "double", false],
	},
	"ClockReply":
	{
		1: ["client_time_s", "double", false],
		2: ["sidecar_time_s", "double", false],
	},
}
