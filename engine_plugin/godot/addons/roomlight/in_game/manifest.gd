@tool
extends RefCounted
## The graphs that `roomlight install godot` put in the addon.

const VERSION := 1
const FILE_NAME := "manifest.json"
const STRING_FIELDS := ["name", "file", "sha256", "data_file", "data_sha256", "step_file"]
const INVALID_FILE := "%s is missing or damaged. Run `roomlight install godot` again."

var directory: String = get_script().resource_path.get_base_dir().get_base_dir().path_join("graphs")
## In the order in which they are loaded. Empty if the manifest is invalid.
var entries := []


func _init() -> void:
	var json := JSON.new()
	if json.parse(read_file(FILE_NAME).get_string_from_utf8()) or json.data is not Dictionary:
		return
	var graphs: Variant = json.data.get("graphs")
	if is_same(json.data.get("version"), float(VERSION)) and graphs is Array:
		entries = graphs if graphs.all(_is_entry_valid) else []


func list_file_names() -> Array:
	var names := [FILE_NAME]
	for entry: Dictionary in entries:
		names.append_array([entry.file, entry.data_file, entry.step_file])
	return names.filter(func(name: String) -> bool: return name != "")


## Empty if the file is missing, or if [param sha256] is given and does not match.
func read_file(name: String, sha256 := "") -> PackedByteArray:
	var bytes := FileAccess.get_file_as_bytes(directory.path_join(name))
	if bytes and sha256:
		var hasher := HashingContext.new()
		hasher.start(HashingContext.HASH_SHA256)
		hasher.update(bytes)
		if hasher.finish().hex_encode() != sha256:
			return PackedByteArray()
	return bytes


func describe_invalid_file(name: String) -> String:
	return INVALID_FILE % directory.path_join(name)


static func _is_entry_valid(entry: Variant) -> bool:
	var is_string := func(field: String) -> bool: return entry.get(field) is String
	return entry is Dictionary and STRING_FIELDS.all(is_string) and entry.get("tolerance") is float
