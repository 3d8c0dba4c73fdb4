@tool
class_name RoomlightTintMaterial
extends ShaderMaterial
## An unshaded material that is multiplied by the room's light. With no lighting it is unchanged.

const ShaderGlobals := preload("scene/shader_globals.gd")


func _init() -> void:
	ShaderGlobals.declare_uniforms()
	# Not preloaded: the editor rejects a shader whose global uniforms are not declared yet.
	shader = load("res://addons/roomlight/shaders/tint.gdshader")
