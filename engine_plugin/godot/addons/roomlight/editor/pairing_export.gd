@tool
extends EditorPlugin
## Adds the pairing file to debug builds that may connect, and excludes it from all others.
## It also registers the export of the graphs.

const GraphExport := preload("graph_export.gd")
const PairingFile := preload("../link/pairing_file.gd")
const ENABLED_SETTING := preload("../roomlight.gd").ENABLED_SETTING

## The export preset's custom feature that adds the pairing file to a release build as well.
const PAIRED_RELEASE_FEATURE := "roomlight_paired_release"

var _export_plugins: Array[EditorExportPlugin] = [ExportPlugin.new(), GraphExport.new()]


class ExportPlugin:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "roomlight"

	func _export_begin(
		features: PackedStringArray, is_debug: bool, _path: String, _flags: int
	) -> void:
		var path := PairingFile.find_path()
		var is_enabled: bool = (
			not ProjectSettings.has_setting(ENABLED_SETTING)
			or ProjectSettings.get_setting_with_override_and_custom_features(
				ENABLED_SETTING, features
			)
		)
		if path and is_enabled and (is_debug or PAIRED_RELEASE_FEATURE in features):
			add_file(PairingFile.ROOT_PATH, FileAccess.get_file_as_bytes(path), false)

	func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
		if path.get_file() == PairingFile.ROOT_PATH.get_file():
			skip()


func _enter_tree() -> void:
	_export_plugins.map(add_export_plugin)


func _exit_tree() -> void:
	_export_plugins.map(remove_export_plugin)
