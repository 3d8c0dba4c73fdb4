@tool
extends RefCounted
## gRPC calls over one HTTP/2 connection (RFC 9113). It owns no socket: bytes go in through
## [method receive] and come out of [member outgoing].

signal message_received(call_id: int, message: PackedByteArray)
signal call_ended(call_id: int, status: int, reason: String)

enum Frame {
	DATA = 0,
	HEADERS = 1,
	RST_STREAM = 3,
	SETTINGS = 4,
	PING = 6,
	GOAWAY = 7,
	WINDOW_UPDATE = 8,
	CONTINUATION = 9,
}
enum Flag { END_STREAM = 1, ACK = 1, END_HEADERS = 4, PADDED = 8, PRIORITY = 32 }
enum Setting { HEADER_TABLE_SIZE = 1, ENABLE_PUSH = 2, INITIAL_WINDOW_SIZE = 4, MAX_FRAME_SIZE = 5 }
enum Status { OK = 0, UNKNOWN = 2, UNAVAILABLE = 14, UNAUTHENTICATED = 16 }

const Hpack := preload("hpack.gd")

const MAX_MESSAGE_BYTES := 32 << 20
const MAX_HEADER_BYTES := 1 << 16
## A small window limits stale data on a slow link, so the sidecar skips to the latest update.
const RECEIVE_WINDOW_BYTES := 1 << 19
const DEFAULT_WINDOW_BYTES := 65_535
const DEFAULT_FRAME_BYTES := 16_384
const MIN_PAYLOAD_BYTES := {Frame.RST_STREAM: 4, Frame.PING: 8, Frame.WINDOW_UPDATE: 4}

## To be written to the socket. The caller removes what it has written.
var outgoing := "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_ascii_buffer()
## The fatal connection error; empty while there is none.
var error := ""

var _headers: Dictionary
var _calls: Dictionary[int, Call] = {}
var _next_id := 1
var _incoming := PackedByteArray()
var _header_block := PackedByteArray()
var _headers_end_call := false
var _send_window := DEFAULT_WINDOW_BYTES
var _initial_window := DEFAULT_WINDOW_BYTES
var _unacknowledged := 0


class Call:
	var received := PackedByteArray()
	var unacknowledged := 0
	var unsent := PackedByteArray()
	var send_window := 0
	var last_message := false


func _init(authority := "localhost", is_secure := false, token := "") -> void:
	_headers = {
		":method": "POST",
		":scheme": "https" if is_secure else "http",
		":path": "",
		":authority": authority,
		"content-type": "application/grpc",
		"te": "trailers",
	}
	if token:
		_headers["authorization"] = "Bearer " + token
	var settings := {
		Setting.HEADER_TABLE_SIZE: 0,
		Setting.ENABLE_PUSH: 0,
		Setting.INITIAL_WINDOW_SIZE: RECEIVE_WINDOW_BYTES,
		Setting.MAX_FRAME_SIZE: RECEIVE_WINDOW_BYTES,
	}
	var payload := PackedByteArray()
	for setting: int in settings:
		payload += _encode_big_endian(setting, 2) + _encode_big_endian(settings[setting], 4)
	_write_frame(Frame.SETTINGS, 0, 0, payload)
	_write_frame(Frame.WINDOW_UPDATE, 0, 0, _encode_big_endian(2 * RECEIVE_WINDOW_BYTES, 4))


## Starts a call and returns its id.
func open(path: String) -> int:
	var id := _next_id
	_next_id += 2
	_calls[id] = Call.new()
	_calls[id].send_window = _initial_window
	_headers[":path"] = path
	_write_frame(Frame.HEADERS, Flag.END_HEADERS, id, Hpack.encode(_headers))
	return id


func send(id: int, message: PackedByteArray, is_last := false) -> void:
	if id in _calls:
		_calls[id].unsent.append_array(_encode_big_endian(message.size(), 5))
		_calls[id].unsent.append_array(message)
		_calls[id].last_message = is_last
		_flush_within_window()


## Whether all data passed to [method send] has been written to the socket.
func is_drained(id: int) -> bool:
	return outgoing.is_empty() and (id not in _calls or _calls[id].unsent.is_empty())


func receive(bytes: PackedByteArray) -> void:
	_incoming.append_array(bytes)
	var offset := 0
	while _incoming.size() - offset >= 9 and not error:
		var size := _decode_big_endian(_incoming, offset, 3)
		var end := offset + 9 + size
		if size > RECEIVE_WINDOW_BYTES or outgoing.size() > MAX_MESSAGE_BYTES:
			error = "it sent invalid HTTP/2"
		elif end > _incoming.size():
			break
		else:
			var id := _decode_big_endian(_incoming, offset + 5, 4) & 0x7FFFFFFF
			_on_frame(
				_incoming[offset + 3], _incoming[offset + 4], id, _incoming.slice(offset + 9, end)
			)
			offset = end
	if offset:
		_incoming = _incoming.slice(offset)
		_flush_within_window()


func _on_frame(type: int, flags: int, id: int, payload: PackedByteArray) -> void:
	if payload.size() < MIN_PAYLOAD_BYTES.get(type, 0):
		error = "an HTTP/2 frame of type %d was truncated" % type
		return
	match type:
		Frame.DATA:
			_on_data(id, _strip_padding(payload, flags & Flag.PADDED), payload.size())
			if flags & Flag.END_STREAM:
				_end_call(id, Status.UNKNOWN, "the call ended with no status")
		Frame.HEADERS:
			_header_block.clear()
			_headers_end_call = flags & Flag.END_STREAM != 0
			_on_headers(id, flags, _strip_padding(payload, flags))
		Frame.CONTINUATION:
			_on_headers(id, flags, payload)
		Frame.RST_STREAM:
			_end_call(id, Status.UNAVAILABLE, "the call was reset")
		Frame.SETTINGS when not flags & Flag.ACK:
			_on_settings(payload)
		Frame.PING when not flags & Flag.ACK:
			_write_frame(Frame.PING, Flag.ACK, 0, payload.slice(0, 8))
		Frame.GOAWAY:
			error = "it is shutting down"
		Frame.WINDOW_UPDATE:
			var increment := _decode_big_endian(payload, 0, 4) & 0x7FFFFFFF
			if id == 0:
				_send_window += increment
			elif id in _calls:
				_calls[id].send_window += increment


func _strip_padding(payload: PackedByteArray, flags: int) -> PackedByteArray:
	if not flags & (Flag.PADDED | Flag.PRIORITY):
		return payload
	var is_padded := flags & Flag.PADDED != 0
	var start := int(is_padded) + (5 if flags & Flag.PRIORITY else 0)
	var end := payload.size() - (payload[0] if is_padded and payload else 0)
	if start > end:
		error = "an HTTP/2 frame was shorter than its padding"
		return PackedByteArray()
	return payload.slice(start, end)


func _on_data(id: int, data: PackedByteArray, window_used: int) -> void:
	_unacknowledged = _acknowledge(0, _unacknowledged + window_used)
	var target: Call = _calls.get(id)
	if not target:
		return
	target.unacknowledged = _acknowledge(id, target.unacknowledged + window_used)
	target.received.append_array(data)
	var offset := 0
	while target.received.size() - offset >= 5 and not error:
		# The compression flag is read as part of the size, so a compressed message is rejected.
		var size := _decode_big_endian(target.received, offset, 5)
		if size > MAX_MESSAGE_BYTES:
			error = "it sent a message of more than %d MB" % (MAX_MESSAGE_BYTES >> 20)
		elif offset + 5 + size > target.received.size():
			break
		else:
			offset += 5 + size
			message_received.emit(id, target.received.slice(offset - size, offset))
	if offset:
		target.received = target.received.slice(offset)


## Sends a WINDOW_UPDATE once a quarter of the window is consumed. Returns the unacknowledged bytes.
func _acknowledge(id: int, pending_bytes: int) -> int:
	if pending_bytes < RECEIVE_WINDOW_BYTES >> 2:
		return pending_bytes
	_write_frame(Frame.WINDOW_UPDATE, 0, id, _encode_big_endian(pending_bytes, 4))
	return 0


func _on_headers(id: int, flags: int, fragment: PackedByteArray) -> void:
	_header_block.append_array(fragment)
	if _header_block.size() > MAX_HEADER_BYTES:
		error = "its headers exceeded %d bytes" % MAX_HEADER_BYTES
	elif flags & Flag.END_HEADERS and _headers_end_call and id in _calls:
		var trailers := Hpack.new().decode(_header_block)
		var status: String = trailers.get("grpc-status", "")
		var is_valid_status := status.is_valid_int() and status.length() <= 2
		var reason: String = trailers.get("grpc-message", "")
		_end_call(id, int(status) if is_valid_status else Status.UNKNOWN, reason.uri_file_decode())


func _on_settings(payload: PackedByteArray) -> void:
	for offset in range(0, payload.size() - 5, 6):
		if _decode_big_endian(payload, offset, 2) == Setting.INITIAL_WINDOW_SIZE:
			var window := _decode_big_endian(payload, offset + 2, 4)
			for open_call: Call in _calls.values():
				open_call.send_window += window - _initial_window
			_initial_window = window
	_write_frame(Frame.SETTINGS, Flag.ACK, 0, PackedByteArray())


func _end_call(id: int, status: int, reason: String) -> void:
	if _calls.erase(id):
		call_ended.emit(id, status, reason)


func _flush_within_window() -> void:
	for id in _calls:
		var sender := _calls[id]
		var sendable_bytes := mini(sender.unsent.size(), mini(sender.send_window, _send_window))
		if sendable_bytes <= 0:
			continue
		for offset in range(0, sendable_bytes, DEFAULT_FRAME_BYTES):
			var end := mini(offset + DEFAULT_FRAME_BYTES, sendable_bytes)
			var flags := (
				Flag.END_STREAM if sender.last_message and end == sender.unsent.size() else 0
			)
			_write_frame(Frame.DATA, flags, id, sender.unsent.slice(offset, end))
		sender.unsent = sender.unsent.slice(sendable_bytes)
		sender.send_window -= sendable_bytes
		_send_window -= sendable_bytes


func _write_frame(type: int, flags: int, id: int, payload: PackedByteArray) -> void:
	outgoing.append_array(_encode_big_endian(payload.size() << 16 | type << 8 | flags, 5))
	outgoing.append_array(_encode_big_endian(id, 4))
	outgoing.append_array(payload)


static func _encode_big_endian(value: int, size: int) -> PackedByteArray:
	var bytes := PackedInt64Array([value]).to_byte_array().slice(0, size)
	bytes.reverse()
	return bytes


static func _decode_big_endian(bytes: PackedByteArray, offset: int, size: int) -> int:
	var value := 0
	for index in range(offset, offset + size):
		value = value << 8 | bytes[index]
	return value
