@tool
extends RefCounted
## The three calls of one connection: Subscribe, Push and SyncClock.

const Cutout := preload("../scene/cutout.gd")
const GrpcChannel := preload("grpc_channel.gd")
const LightingDecoder := preload("lighting_decoder.gd")
const LatestValueQueue := preload("latest_value_queue.gd")
const Reader := preload("protobuf_reader.gd")
const Schema := preload("schema.gd")
const Writer := preload("protobuf_writer.gd")

const PROTOCOL_VERSION := 1
## SyncClock is also the heartbeat that distinguishes an idle sidecar from a broken connection.
const CLOCK_INTERVAL_S := 0.5
const MAX_CLOCK_SAMPLE_COUNT := 16
## Pushed images are cached to colour their cut-outs, which return without colour.
const MAX_CACHED_IMAGE_COUNT := 12

var is_greeted := false
## The reason that the sidecar rejected this client; empty otherwise.
var rejection_reason := ""

var _channel: GrpcChannel
var _inbox: LatestValueQueue
var _subscription: Dictionary
var _subscribe_call := 0
var _push_call := 0
var _clock_call := 0
var _clock_requested_s := -INF
var _clock_samples: Array[Array] = []  # [round-trip time, sidecar time - local time]
var _images_by_frame_id := {}
var _reader := Reader.new()
var _lighting_decoder := LightingDecoder.new()


func _init(channel: GrpcChannel, subscription: Dictionary, inbox: LatestValueQueue) -> void:
	_channel = channel
	_inbox = inbox
	_subscription = subscription.merged({"protocol_version": PROTOCOL_VERSION})
	channel.message_received.connect(_on_message)
	channel.call_ended.connect(_on_call_ended)
	_subscribe_call = channel.open(Schema.PATHS.Subscribe)
	channel.send(_subscribe_call, Writer.write("SubscribeRequest", _subscription), true)


## The engine's clock.
static func get_time_s() -> float:
	return Time.get_ticks_usec() / 1e6


## Under backpressure it leaves [param outbox] unread, so newer items replace older ones.
func send_from(outbox: LatestValueQueue) -> void:
	if not is_greeted:
		return
	if not _clock_call and get_time_s() - _clock_requested_s > CLOCK_INTERVAL_S:
		_clock_requested_s = get_time_s()
		_clock_call = _channel.open(Schema.PATHS.SyncClock)
		_channel.send(
			_clock_call, Writer.write("ClockRequest", {"client_time_s": get_time_s()}), true
		)
	if _channel.is_drained(_push_call):
		var items := outbox.take_all()
		for kind: String in items:
			_push_message(kind, items[kind])


func _push_message(kind: String, message: Dictionary) -> void:
	if kind == "tracking":
		if _clock_samples.is_empty():
			return
		message.time_s += _clock_samples.min()[1]  # The shortest round trip is most accurate.
	elif kind == "frame" and message.has("image"):
		_images_by_frame_id[message.id] = message.image
		if _images_by_frame_id.size() > MAX_CACHED_IMAGE_COUNT:
			_images_by_frame_id.erase(_images_by_frame_id.keys()[0])
	var request := {kind: message}
	if not _push_call:
		_push_call = _channel.open(Schema.PATHS.Push)
		request.merge(_subscription)
	_channel.send(_push_call, Writer.write("PushRequest", request))


func _on_message(call_id: int, bytes: PackedByteArray) -> void:
	var types := {_subscribe_call: "Update", _push_call: "PushReply", _clock_call: "ClockReply"}
	var message: Variant = _reader.read(types.get(call_id, "Update"), bytes)
	if message == null:
		_inbox.put("problem", "Skipped a malformed message from the sidecar.")
	elif call_id == _subscribe_call:
		_on_update(message)
	elif call_id == _push_call and message.error:
		_inbox.put("problem", "The sidecar rejected a pushed message: " + message.error)
	elif call_id == _clock_call:
		var round_trip_s: float = get_time_s() - message.client_time_s
		_clock_samples.append(
			[round_trip_s, message.sidecar_time_s + round_trip_s / 2 - get_time_s()]
		)
		_clock_samples = _clock_samples.slice(-MAX_CLOCK_SAMPLE_COUNT)


func _on_update(update: Dictionary) -> void:
	if update.greeting:
		if update.greeting.protocol_version != PROTOCOL_VERSION:
			rejection_reason = "its version does not match this addon's. Run `roomlight install godot` again"
			return
		is_greeted = true
		_inbox.put("greeting", update.greeting)
	elif update.lighting and is_greeted:
		_inbox.put("lighting", _lighting_decoder.decode(update.lighting))
	elif update.hands and is_greeted:
		_inbox.put("hands", Cutout.new(update.hands, _images_by_frame_id))


func _on_call_ended(call_id: int, status: int, reason: String) -> void:
	if call_id == _clock_call:
		_clock_call = 0
	elif status == GrpcChannel.Status.UNAUTHENTICATED:
		rejection_reason = "the token is wrong. Run `roomlight pair` again"
	elif status in [GrpcChannel.Status.OK, GrpcChannel.Status.UNAVAILABLE]:
		_channel.error = "it ended the call"
	else:
		rejection_reason = reason.trim_suffix(".") if reason else "gRPC status %d" % status
