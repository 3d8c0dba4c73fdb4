@tool
extends SubViewport
## Renders the fractions of the key light and of the ambient light that meshes hide from a plane.
##
## Godot's shadow map cannot give this: its blur is a few texels wide, and has no ambient term.

const CasterProxies := preload("caster_proxies.gd")
const KeyShadow := preload("../scene/key_shadow.gd")
const HEIGHT_SHADER := preload("height_map.gdshader")
const OCCLUSION_SHADER := preload("occlusion.gdshader")

const SHADOW_TEXELS_PER_TEXEL := 8
const MAX_ANGULAR_SIZE_DEG := 90.0
## Limits the projection's shear under a low lamp, which would stretch the map.
const MAX_SLOPE := 3.0
## The height of the first step of each ray, in game units.
const FIRST_STEP_HEIGHT := 0.005
## The map extends this fraction of its width past the plane, for casters beside it and the fade.
const MARGIN := 0.2
## Twice CAMERA_DEPTH in height_code.gdshaderinc.
const CAMERA_FAR := 128.0

## To the texture's UV in X and Z.
var world_to_map := Transform3D.IDENTITY

var _height_viewport := SubViewport.new()
var _height_material := ShaderMaterial.new()
var _occlusion_material := ShaderMaterial.new()
var _proxies: CasterProxies
var _rendered_uniforms := {}


func _init() -> void:
	size = Vector2i.ONE * KeyShadow.get_atlas_size() / SHADOW_TEXELS_PER_TEXEL
	disable_3d = true
	render_target_update_mode = UPDATE_DISABLED
	_height_viewport.size = size * Vector2i(2, 1)
	_height_viewport.world_3d = World3D.new()
	_height_viewport.positional_shadow_atlas_size = 0
	_height_viewport.mesh_lod_threshold = 0.0
	_height_viewport.render_target_update_mode = UPDATE_DISABLED
	add_child(_height_viewport)
	var camera := Camera3D.new()
	camera.set_orthogonal(1.0, 1.0, CAMERA_FAR)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	_height_viewport.add_child(camera)
	_height_material.shader = HEIGHT_SHADER
	_height_material.next_pass = _height_material.duplicate()
	_height_material.next_pass.set_shader_parameter(&"is_highest", true)
	_occlusion_material.shader = OCCLUSION_SHADER
	_occlusion_material.set_shader_parameter(&"height_map", _height_viewport.get_texture())
	var rectangle := ColorRect.new()
	rectangle.size = size
	rectangle.material = _occlusion_material
	add_child(rectangle)


func _exit_tree() -> void:
	_proxies = null


## [param key] is a direction (w = 0) or a position (w = 1) in the world. Returns false if no mesh
## can darken [param plane]. The map is rendered only when the key light or a caster has changed.
func update(plane: MeshInstance3D, key: Vector4, angular_size_deg: float) -> bool:
	if not _proxies:
		_proxies = CasterProxies.new(
			get_tree(), _height_viewport.world_3d.scenario, _height_material
		)
	var world_to_plane := plane.global_transform.orthonormalized().inverse()
	var box := world_to_plane * plane.global_transform * plane.get_aabb()
	world_to_plane.origin.y -= box.end.y
	var area := Rect2(box.position.x, box.position.z, box.size.x, box.size.z)
	var to_key := _get_key_direction(world_to_plane, key)
	var slope := (Vector2(to_key.x, to_key.z) / maxf(to_key.y, 1e-3)).limit_length(MAX_SLOPE)
	var has_changed := _proxies.update(plane.get_world_3d(), world_to_plane, area, slope)
	var height := _proxies.max_height
	if not height:
		return false
	var region := _snap_region(_proxies.bounds.intersection(area.grow(MARGIN * area.size.length())))
	var width := region.size.x
	var projection := Basis(Vector3.RIGHT, Vector3(-slope.x, 1.0, -slope.y), Vector3.BACK)
	var plane_to_map := Transform3D(projection, -Vector3(region.position.x, 0.0, region.position.y))
	var previous_world_to_map := world_to_map
	world_to_map = plane_to_map.scaled(Vector3(width, height, width).inverse()) * world_to_plane
	var uniforms := {
		&"to_key": to_key,
		&"tan_key_radius": tan(deg_to_rad(minf(angular_size_deg, MAX_ANGULAR_SIZE_DEG)) / 2.0),
		&"projection_slope": slope,
		&"height_to_uv": height / width,
		&"min_height": clampf(FIRST_STEP_HEIGHT / height, 1.0 / 256.0, 0.25),
	}
	if has_changed or world_to_map != previous_world_to_map or uniforms != _rendered_uniforms:
		_request_render(uniforms)
	return true


func _request_render(uniforms: Dictionary) -> void:
	_rendered_uniforms = uniforms
	_height_material.set_shader_parameter(&"world_to_map", world_to_map)
	_height_material.next_pass.set_shader_parameter(&"world_to_map", world_to_map)
	for uniform: StringName in uniforms:
		_occlusion_material.set_shader_parameter(uniform, uniforms[uniform])
	_height_viewport.render_target_update_mode = UPDATE_ONCE
	render_target_update_mode = UPDATE_ONCE


## A point light is treated as directional, as seen from the middle of the casters.
func _get_key_direction(world_to_plane: Transform3D, key: Vector4) -> Vector3:
	var vector := world_to_plane.basis * Vector3(key.x, key.y, key.z)
	if key.w:
		vector += world_to_plane.origin - _proxies.centre
	return vector.normalized().snappedf(1e-3)  # Ends rendering once a glide has converged.


## A square whose size and position change in steps, so that texels stay put while casters move.
func _snap_region(bounds: Rect2) -> Rect2:
	var width := pow(2.0, ceilf(2.0 * log(maxf(bounds.size.x, bounds.size.y)) / log(2.0)) / 2.0)
	var corner := bounds.get_center() - Vector2.ONE * width / 2.0
	return Rect2(corner.snappedf(2.0 * width / size.x), Vector2.ONE * width)
