@tool
extends RefCounted
## A sidecar's address, with the TLS options and token of a pairing if there is one.

const Endpoint := preload("endpoint.gd")

var host := "127.0.0.1"
var port := 0
var token := ""
var server_name := "localhost"
## Null for plaintext on loopback.
var tls: TLSOptions


## The endpoints to try, in order. Empty when no connection is safe.
##
## A paired project always uses TLS, on loopback (which `adb reverse` forwards) and then at the
## paired host. On Android any app may listen on loopback, so plaintext is never used there.
static func list_candidates(
	pairing_path: String, loopback_port: int, is_android: bool
) -> Array[Endpoint]:
	var loopback := Endpoint.new()
	loopback.port = loopback_port
	if not pairing_path and not is_android:
		return [loopback]
	var paired := (
		_parse_pairing(FileAccess.get_file_as_string(pairing_path)) if pairing_path else null
	)
	if not paired:
		return []
	if str(paired) == str(loopback):
		return [paired]
	loopback.token = paired.token
	loopback.server_name = paired.server_name
	loopback.tls = paired.tls
	return [loopback, paired]


## Null when the text is not a pairing.
static func _parse_pairing(text: String) -> Endpoint:
	var json := JSON.new()
	if json.parse(text) != OK or json.data is not Dictionary:
		return null
	var fields: Dictionary = json.data
	for field: String in ["host", "token", "certificate", "server_name"]:
		if fields.get(field) is not String or fields[field].is_empty():
			return null
	if fields.get("port") is not float or fields.port < 1 or fields.port > 65535:
		return null
	var certificate := X509Certificate.new()
	if certificate.load_from_string(fields.certificate) != OK:
		return null
	var endpoint := Endpoint.new()
	endpoint.host = fields.host
	endpoint.port = int(fields.port)
	endpoint.token = fields.token
	endpoint.server_name = fields.server_name
	endpoint.tls = TLSOptions.client(certificate)
	return endpoint


func _to_string() -> String:
	return "%s:%d" % [host, port]
