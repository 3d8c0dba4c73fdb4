@tool
class_name RoomlightShadowCatcher
extends MeshInstance3D
## A proxy for a real table or floor, which renders only the virtual shadows cast on it.
##
## A shadow removes the key light's fraction of the irradiance, as a real shadow would. On a flat
## mesh it is as soft as the lamp is wide, and nearby objects also hide part of the ambient light.

const OcclusionMap := preload("catcher/occlusion_map.gd")
const MESH_SHADER := preload("catcher/mesh_catcher.gdshader")
const PLANE_SHADER := preload("catcher/plane_catcher.gdshader")

const GROUP := &"roomlight_catchers"
## A mesh with a larger extent along Y uses Godot's shadow map.
const MAX_FLAT_THICKNESS := 0.001

## Above 1 the shadows are darker than real ones.
@export_range(0.0, 2.0, 0.01) var strength := 1.0
## Multiplies the darkening around objects, which grounds them under even light.
@export_range(0.0, 2.0, 0.01) var contact_strength := 1.0

var _material := ShaderMaterial.new()
var _occlusion_map := OcclusionMap.new()
var _renderer := RenderingServer.get_current_rendering_method()


func _init() -> void:
	_material.shader = PLANE_SHADER
	_material.render_priority = Material.RENDER_PRIORITY_MIN  # Before other transparent objects.
	_material.set_shader_parameter(&"occlusion_map", _occlusion_map.get_texture())
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	mesh = PlaneMesh.new()
	add_child(_occlusion_map, false, INTERNAL_MODE_BACK)


func _enter_tree() -> void:
	add_to_group(GROUP)
	# Set on the server, so that the material is not saved into the scene.
	RenderingServer.instance_geometry_set_material_override(get_instance(), _material.get_rid())


func _exit_tree() -> void:
	# The material is freed before the instance is.
	RenderingServer.instance_geometry_set_material_override(get_instance(), RID())


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray()
	if not mesh:
		warnings.append("Give this a mesh in the shape of the real surface.")
	if material_override:
		warnings.append("Clear the material override: this node has a material of its own.")
	if owner and owner.find_children("*", "Roomlight").is_empty():
		warnings.append("This shows nothing unless the running game has a Roomlight node.")
	return warnings


## Called by [Roomlight] with the fractions of this surface's irradiance that the key light and all
## other light give. Zeros hide the shadows.
func set_light_fractions(key_fraction: float, ambient_fraction: float) -> void:
	var darkness := Vector2(key_fraction, ambient_fraction * contact_strength) * strength
	var viewport := get_viewport()
	var is_transparent := viewport != null and viewport.transparent_bg
	var has_coarse_alpha := _renderer == "mobile" and is_transparent and not viewport.use_hdr_2d
	var shader := PLANE_SHADER if get_aabb().size.y <= MAX_FLAT_THICKNESS else MESH_SHADER
	if _material.shader != shader:
		_material.shader = shader
	_material.set_shader_parameter(&"darkness", darkness)
	_material.set_shader_parameter(&"coarse_alpha", has_coarse_alpha)
	_material.set_shader_parameter(
		&"blends_in_srgb", _renderer == "gl_compatibility" and not is_transparent
	)


## Called by [Roomlight] before each frame. [param key_light] is null when the key is folded.
func update_shadows(key_light: Light3D, angular_size_deg: float) -> void:
	var is_omni := key_light is OmniLight3D
	var vector := global_basis.y
	if key_light:
		vector = key_light.global_position if is_omni else key_light.global_basis.z
	var key := Vector4(vector.x, vector.y, vector.z, float(is_omni))
	if _material.shader == MESH_SHADER:
		_material.set_shader_parameter(&"key", key)
		return
	var has_casters := _occlusion_map.update(self, key, angular_size_deg)
	_material.set_shader_parameter(&"has_casters", has_casters)
	_material.set_shader_parameter(&"world_to_map", _occlusion_map.world_to_map)
