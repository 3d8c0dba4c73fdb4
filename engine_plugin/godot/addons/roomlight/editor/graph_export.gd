@tool
extends EditorExportPlugin
## Adds the graphs to a build, and ONNX Runtime to an Android build's Gradle dependencies.

const Manifest := preload("../in_game/manifest.gd")

const ANDROID_RUNTIME := "com.microsoft.onnxruntime:onnxruntime-android:1.26.0"
const GRADLE_OPTION := &"gradle_build/use_gradle_build"
const NOT_INSTALLED := (
	"This build cannot estimate light in the game. "
	+ "Run `roomlight install godot PROJECT --platform %s`."
)
const NEEDS_GRADLE := "In-game lighting on Android needs Use Gradle Build, which adds ONNX Runtime."


func _get_name() -> String:
	return "roomlight_graphs"


func _supports_platform(_platform: EditorExportPlatform) -> bool:
	return true


func _get_android_dependencies(platform: EditorExportPlatform, _debug: bool) -> PackedStringArray:
	return PackedStringArray([ANDROID_RUNTIME] if _is_installed(platform) else [])


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	var platform := get_export_platform()
	var warning := EditorExportPlatform.EXPORT_MESSAGE_WARNING
	if not _is_installed(platform):
		platform.add_message(
			warning, "roomlight", NOT_INSTALLED % platform.get_os_name().to_lower()
		)
		return
	if platform.get_os_name() == "Android" and not get_option(GRADLE_OPTION):
		platform.add_message(warning, "roomlight", NEEDS_GRADLE)
	var manifest := Manifest.new()
	for name: String in manifest.list_file_names():
		add_file(manifest.directory.path_join(name), manifest.read_file(name), false)


func _is_installed(platform: EditorExportPlatform) -> bool:
	var addon_directory: String = get_script().resource_path.get_base_dir().get_base_dir()
	var platform_name := platform.get_os_name().to_lower()
	return DirAccess.dir_exists_absolute(addon_directory.path_join("native/" + platform_name))
