@tool
extends RefCounted
## Locates the file that `roomlight pair` writes. It holds the sidecar's token.

## Godot neither scans nor exports a hidden directory.
const PROJECT_PATH := "res://.roomlight/roomlight_pairing.json"
## The path in an exported build, and in a project that roomlight 0.1.0 paired.
const ROOT_PATH := "res://roomlight_pairing.json"


## Empty when the project is not paired.
static func find_path() -> String:
	for path: String in [PROJECT_PATH, ROOT_PATH]:
		if FileAccess.file_exists(path):
			return path
	return ""
