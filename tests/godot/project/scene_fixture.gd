extends RefCounted
## The base class of test scripts: a small viewport with an XR origin, a camera and a Roomlight.

const Catcher := preload("res://addons/roomlight/shadow_catcher.gd")
const Decoder := preload("res://addons/roomlight/link/lighting_decoder.gd")
const FakeCamera := preload("res://fake_camera.gd")
const FakeDepth := preload("res://fake_depth.gd")
const Point := preload("res://addons/roomlight/point.gd")
const Reader := preload("res://addons/roomlight/link/protobuf_reader.gd")
const TintMaterial := preload("res://addons/roomlight/tint_material.gd")
const Room := preload("res://addons/roomlight/roomlight.gd")

const TIMEOUT_MS := 40_000

static var view: SubViewport
static var origin: XROrigin3D
static var camera: Camera3D
static var room: Room
## State that persists between the scripts of one test.
static var state := {}
static var signals := []
## Freeing the last material of a kind frees its shader, which may still be compiling.
static var materials := []

var tree := Engine.get_main_loop() as SceneTree


## With port 0 the node runs with its network turned off.
func build_scene(port := 0, size := Vector2i(64, 64)) -> void:
	build_view(port, size)
	origin = add_node(XROrigin3D.new())
	camera = XRCamera3D.new() if XRServer.primary_interface else Camera3D.new()
	origin.add_child(camera)
	room = Room.new()
	room.port = port
	room.glide_s = 0.0
	room.reflection_interval_s = 0.0
	room.connected.connect(signals.append.bind("connected"))
	room.disconnected.connect(signals.append.bind("disconnected"))
	add_node(room)


func build_demo(port: int, size: Vector2i) -> void:
	build_view(port, size)
	state.demo = load("res://demo/demo.tscn").instantiate()
	room = state.demo.get_node("Roomlight")
	room.port = port
	camera = state.demo.get_node("Origin/Camera")
	add_node(state.demo)


## Enables multisampling and high-quality shadows, for screenshots.
func use_high_quality() -> void:
	view.msaa_3d = Viewport.MSAA_4X
	set_shadow_atlas_size(4096)
	RenderingServer.directional_soft_shadow_filter_set_quality(
		RenderingServer.SHADOW_QUALITY_SOFT_ULTRA
	)


func set_shadow_atlas_size(size: int) -> void:
	ProjectSettings.set_setting("rendering/lights_and_shadows/directional_shadow/size", size)
	RenderingServer.directional_shadow_atlas_set_size(size, true)


func build_view(port: int, size: Vector2i) -> void:
	clear_scene()
	ProjectSettings.set_setting(Room.ENABLED_SETTING, port != 0)
	RenderingServer.set_default_clear_color(Color.BLACK)
	view = SubViewport.new()
	view.size = size
	view.own_world_3d = true
	view.positional_shadow_atlas_size = 512
	set_drawing(XRServer.primary_interface != null)
	tree.root.disable_3d = true
	tree.root.add_child(view)


func clear_scene() -> void:
	if view:
		view.free()
	view = null
	tree.remove_meta(Room.Activation.LAST_LIGHTING_META)
	Engine.time_scale = 1.0
	set_shadow_atlas_size(512)
	for tracker: XRTracker in XRServer.get_trackers(XRServer.TRACKER_ANY).values():
		if tracker in state.values():
			XRServer.remove_tracker(tracker)
	if "feed" in state:
		CameraServer.remove_feed(state.feed)
	if "depth" in state:
		state.depth.unregister()
		state.depth.free()
	CameraServer.monitoring_feeds = false
	XRServer.world_scale = 1.0
	XRServer.world_origin = Transform3D.IDENTITY
	state.clear()
	signals.clear()


func add_node(node: Node) -> Node:
	view.add_child(node)
	return node


## A white Lambertian ball, or a mirror.
func add_ball(position := Vector3.ZERO, radius := 0.5, mirror := false) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	materials.append(material)
	material.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	material.metallic_specular = 0.0
	if mirror:
		material.metallic = 1.0
		material.roughness = 0.2
	var sphere := SphereMesh.new()
	sphere.radius = radius
	sphere.height = 2.0 * radius
	sphere.radial_segments = 32
	sphere.rings = 16
	sphere.material = material
	var node := MeshInstance3D.new()
	node.mesh = sphere
	node.position = position
	return add_node(node)


## An orthographic view of the game's origin, [param across] units wide.
func look_from(direction: Vector3, across := 1.0) -> void:
	camera.set_orthogonal(across, 0.1, 6.0)
	var up := Vector3.UP if absf(direction.y) < 0.99 else Vector3.FORWARD
	camera.look_at_from_position(direction * 3.0, Vector3.ZERO, up)


func decode_lighting(update: String) -> Resource:
	return Decoder.new().decode(
		Reader.new().read("Update", Marshalls.base64_to_raw(update)).lighting
	)


## Replaces each resource, recursively, with a dictionary of the properties that a file stores.
func get_stored_properties(value: Variant) -> Variant:
	if value is Array:
		return value.map(get_stored_properties)
	var properties := {}
	if value is Dictionary:
		for key: Variant in value:
			properties[key] = get_stored_properties(value[key])
	elif value is Resource:
		for property: Dictionary in value.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
				properties[property.name] = get_stored_properties(value.get(property.name))
	return properties if properties else value


func set_head_pose(pose: Transform3D) -> void:
	if "head" not in state:
		state.head = XRPositionalTracker.new()
		state.head.type = XRServer.TRACKER_HEAD
		state.head.name = &"head"
		XRServer.add_tracker(state.head)
	state.head.set_pose(
		&"default", pose, Vector3.ZERO, Vector3.ZERO, XRPose.XR_TRACKING_CONFIDENCE_HIGH
	)
	camera.transform = Transform3D(pose.basis, pose.origin * XRServer.world_scale)


## Joint i is i millimetres above the palm.
func set_right_palm(position: Vector3) -> void:
	if "hand" not in state:
		state.hand = XRHandTracker.new()
		state.hand.name = &"/user/hand_tracker/right"
		state.hand.has_tracking_data = true
		XRServer.add_tracker(state.hand)
	for joint in XRHandTracker.HAND_JOINT_MAX:
		state.hand.set_hand_joint_transform(
			joint, Transform3D(Basis(), position + Vector3.UP * joint / 1e3)
		)


## Advances frames of 1/60 s without rendering them.
func advance_frames(frames := 1) -> void:
	for frame in frames:
		await tree.process_frame


func wait_until(condition: Callable) -> void:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MS
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			push_error("wait_until timed out. room.problem: " + room.problem)
			return
		OS.delay_msec(10)
		await tree.process_frame


## With the loop off, Vulkan renderers still draw their viewports whenever they have memory to free.
func set_drawing(is_enabled: bool) -> void:
	RenderingServer.render_loop_enabled = is_enabled
	view.render_target_update_mode = (
		SubViewport.UPDATE_ALWAYS if is_enabled else SubViewport.UPDATE_DISABLED
	)


func capture_image(frames := 1) -> Image:
	set_drawing(true)
	for frame in frames:
		await RenderingServer.frame_post_draw
	set_drawing(false)
	var image := view.get_texture().get_image()
	await tree.process_frame
	return image


func to_vector(components: Array) -> Vector3:
	return Vector3(components[0], components[1], components[2])


## From a 4x4 matrix, as rows.
func to_transform(rows: Array) -> Transform3D:
	var basis := Basis(to_vector(rows[0]), to_vector(rows[1]), to_vector(rows[2])).transposed()
	return Transform3D(basis, Vector3(rows[0][3], rows[1][3], rows[2][3]))
