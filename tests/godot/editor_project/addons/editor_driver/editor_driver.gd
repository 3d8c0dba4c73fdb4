@tool
extends EditorPlugin
## Performs the set-up steps of docs/godot.md in the editor, and writes the results to report.json.

const SCENE := "res://main.tscn"

var _report := {}


func _enter_tree() -> void:
	if OS.get_cmdline_user_args():
		_run_scenario()


func _run_scenario() -> void:
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.open_scene_from_path(SCENE)
	while not EditorInterface.get_edited_scene_root():
		await get_tree().process_frame
	var sun: Light3D = EditorInterface.get_edited_scene_root().get_node("Sun")
	var room := _add_node("Roomlight")
	var catcher := _add_node("RoomlightShadowCatcher")
	var point := _add_node("RoomlightPoint")
	room.port = int(OS.get_cmdline_user_args()[0])
	_report.warnings = [room, catcher, point].map(_get_warnings)
	room.preview_in_editor = true
	while not room.lighting or sun.basis.z.x < 0.9:
		await get_tree().process_frame
	room.keep_button.call()
	_report.tint_uniforms = _list_tint_uniforms()
	EditorInterface.save_scene()
	_misconfigure(room, point)
	_export_zip("debug", true)
	_export_zip("release", false)
	FileAccess.open("res://report.json", FileAccess.WRITE).store_string(JSON.stringify(_report))
	get_tree().quit()


func _misconfigure(room: Node, point: Node) -> void:
	_add_node("Roomlight")
	room.light = _add_node("SpotLight3D")
	point.reparent(room.light)
	var backdrop := _add_node("RoomlightBackdrop")
	backdrop._process(0.0)
	_report.misplaced = _get_warnings(room) + _get_warnings(point) + _get_warnings(backdrop)


## Empty if the shader does not compile.
func _list_tint_uniforms() -> Array:
	var material: ShaderMaterial = load("res://addons/roomlight/tint_material.gd").new()
	return material.shader.get_shader_uniform_list().map(func(uniform): return uniform.name)


func _export_zip(build: String, debug: bool) -> void:
	var platform := EditorExportPlatformLinuxBSD.new()
	platform.export_zip(
		platform.create_preset(), debug, ProjectSettings.globalize_path("res://%s.zip" % build)
	)


func _add_node(type: String) -> Node:
	var node: Node = ClassDB.instantiate(type) if ClassDB.class_exists(type) else null
	for global_class in ProjectSettings.get_global_class_list():
		if global_class.class == type:
			node = load(global_class.path).new()
	node.name = type
	EditorInterface.get_edited_scene_root().add_child(node)
	node.owner = EditorInterface.get_edited_scene_root()
	return node


func _get_warnings(node: Node) -> Array:
	return Array(node._get_configuration_warnings())
