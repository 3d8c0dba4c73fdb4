@tool
extends RefCounted
## A non-blocking connection to an endpoint.

## Ordered: the states before OPEN are the steps of connecting.
enum State { RESOLVING, CONNECTING, HANDSHAKING, OPEN, CLOSED, UNTRUSTED }

const Endpoint := preload("endpoint.gd")

const READ_BYTES := 1 << 16

var state := State.RESOLVING

var _endpoint: Endpoint
var _resolver_id := IP.RESOLVER_INVALID_ID
var _tcp := StreamPeerTCP.new()
var _tls: StreamPeerTLS
var _peer: StreamPeer = _tcp
var _blocked_byte_count := 0


func _init(endpoint: Endpoint) -> void:
	_endpoint = endpoint
	if endpoint.host.is_valid_ip_address():
		_connect_to(endpoint.host)
	else:
		_resolver_id = IP.resolve_hostname_queue_item(endpoint.host)


## Polls the current step of connecting.
func advance_state() -> void:
	match state:
		State.RESOLVING:
			if IP.get_resolve_item_status(_resolver_id) != IP.RESOLVER_STATUS_WAITING:
				_connect_to(IP.get_resolve_item_address(_resolver_id))
		State.CONNECTING:
			_tcp.poll()
			if _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED:
				_on_connected()
			elif _tcp.get_status() != StreamPeerTCP.STATUS_CONNECTING:
				state = State.CLOSED
		State.HANDSHAKING:
			if _tls.get_status() == StreamPeerTLS.STATUS_HANDSHAKING:
				_tls.poll()
			elif _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED:
				state = State.OPEN
			else:
				state = State.UNTRUSTED


func read() -> PackedByteArray:
	var result := _peer.get_partial_data(READ_BYTES)
	if result[0] != OK:
		state = State.CLOSED
		return PackedByteArray()
	return result[1]


## Returns the number of bytes written. The next call must start with the rest.
##
## mbedTLS retries a blocked write by flushing the record that it has already encrypted, yet reports
## the retry's length as written. So a retry must have the blocked write's length.
func write(bytes: PackedByteArray) -> int:
	var chunk := bytes.slice(0, _blocked_byte_count) if _blocked_byte_count else bytes
	var result := _peer.put_partial_data(chunk)
	if result[0] != OK:
		state = State.CLOSED
		return 0
	_blocked_byte_count = chunk.size() - result[1]
	return result[1]


func close() -> void:
	if _resolver_id != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_resolver_id)
		IP.clear_cache(_endpoint.host)  # The PC's address may change between attempts.
	if _tls:
		_tls.disconnect_from_stream()
	_tcp.disconnect_from_host()


func _connect_to(address: String) -> void:
	var is_started := address and _tcp.connect_to_host(address, _endpoint.port) == OK
	state = State.CONNECTING if is_started else State.CLOSED


func _on_connected() -> void:
	_tcp.set_no_delay(true)
	state = State.OPEN
	if _endpoint.tls:
		_tls = StreamPeerTLS.new()
		_peer = _tls
		_tls.connect_to_stream(_tcp, _endpoint.server_name, _endpoint.tls)
		state = State.HANDSHAKING
