@tool
class_name RoomlightExportHook
extends ResourceFormatSaver
## Installs the pairing's export rules, whether or not the addon's plugin is enabled.
##
## It saves nothing. A named [ResourceFormatSaver] is a script that Godot instantiates at startup
## with no project setting, even for an export from the command line.

const NODE_NAME := "RoomlightPairingExport"


func _init() -> void:
	if not Engine.is_editor_hint():
		return
	var root: Window = Engine.get_main_loop().root
	if not root.has_node(NODE_NAME):
		# Not preloaded, because editor classes do not exist in an exported build.
		var path: String = get_script().resource_path.get_base_dir().path_join("pairing_export.gd")
		var plugin: Node = load(path).new()
		plugin.name = NODE_NAME
		root.add_child(plugin, false, Node.INTERNAL_MODE_BACK)


func _recognize(_resource: Resource) -> bool:
	return false
