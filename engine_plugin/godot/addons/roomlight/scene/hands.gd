@tool
extends Node3D
## Draws each hand on a grid, positioned by the camera pose at capture and translated with the palm.

const Cutout := preload("cutout.gd")
const Schema := preload("../link/schema.gd")
const Tracking := preload("../headset/tracking.gd")
const PIXELS_SHADER := preload("hand_pixels.gdshader")
const HOLE_SHADER := preload("hand_hole.gdshader")

## A cut-out is opaque for this duration, then fades out over the same duration.
const HOLD_DURATION_S := 0.25
## The shader moves the vertices, so they are bounded by the reach in front of the camera.
const BOUNDS_M := AABB(Vector3(-2, -2, -2), Vector3(4, 4, 2))

var cutout: Cutout
## The render layers that the hands are on.
var layers := 1

var _quads: Array[HandQuad] = []
var _age_s := 0.0
var _is_uploaded := false
var _visible_count := 0


class HandQuad:
	extends MeshInstance3D

	var material := ShaderMaterial.new()

	func _init() -> void:
		var grid := QuadMesh.new()
		grid.subdivide_width = Cutout.VERTEX_COUNT - 2
		grid.subdivide_depth = Cutout.VERTEX_COUNT - 2
		mesh = grid
		custom_aabb = BOUNDS_M
		material.render_priority = Material.RENDER_PRIORITY_MIN
		material_override = material
		cast_shadow = SHADOW_CASTING_SETTING_OFF
		gi_mode = GI_MODE_DISABLED
		physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


func show_cutout(newest: Cutout) -> void:
	cutout = newest
	_age_s = 0.0
	_is_uploaded = false


## Whether nothing is drawn, and nothing is to be drawn.
func is_idle() -> bool:
	return _is_uploaded and _visible_count == 0


func is_world_locked() -> bool:
	return not cutout or cutout.world_locked


## [param to_game] maps the cut-out's space to game space.
func draw(to_game: Transform3D, as_holes: bool, delta: float) -> void:
	var opacity := clampf(2.0 - _age_s / HOLD_DURATION_S, 0.0, 1.0)
	_age_s += delta
	var patch_count := cutout.patches.size() if cutout and opacity > 0.0 else 0
	while _quads.size() < patch_count:
		_quads.append(HandQuad.new())
		add_child(_quads[-1])
	for index in _quads.size():
		var quad := _quads[index]
		quad.visible = index < patch_count and (as_holes or cutout.patches[index].color != null)
		if quad.visible:
			quad.layers = layers
			_draw_patch(quad, cutout.patches[index], to_game, as_holes)
			quad.material.set_shader_parameter(&"opacity", opacity)
	_is_uploaded = true
	_visible_count = patch_count


func _draw_patch(quad: HandQuad, patch: Cutout.Patch, to_game: Transform3D, as_hole: bool) -> void:
	var shader := HOLE_SHADER if as_hole else PIXELS_SHADER
	if not _is_uploaded or quad.material.shader != shader:
		if quad.material.shader != shader:
			quad.material.shader = shader
		patch.upload_textures(not as_hole)
		var parameters := {
			&"eye": patch.eye,
			&"tangents": patch.tangents,
			&"distances_m": patch.distances_m,
			&"matte": patch.alpha_texture,
			&"has_logits": patch.coefficients != null,
			&"image_window": patch.image_window,
			&"coefficients": patch.coefficients_texture,
			&"srgb_image": patch.color_texture,
		}
		for parameter: StringName in parameters:
			quad.material.set_shader_parameter(parameter, parameters[parameter])
		if as_hole:
			var is_mobile := RenderingServer.get_current_rendering_method() == "mobile"
			var is_halved := is_mobile and not get_viewport().use_hdr_2d
			quad.material.set_shader_parameter(&"white", 2.0 if is_halved else 1.0)
		else:
			quad.material.set_shader_parameter(&"color_image", patch.color_texture)
	var placement := patch.camera_to_world
	if cutout.world_locked and patch.side != Schema.Side.UNKNOWN:
		var hand := Tracking.get_hand_tracker(patch.side)
		if hand:
			var palm := hand.get_hand_joint_transform(XRHandTracker.HAND_JOINT_PALM).origin
			placement.origin += palm - patch.palm
	quad.global_transform = to_game * placement
