@tool
extends RefCounted
## Maintains the connection to the sidecar on a background thread, reconnecting until stopped.

const Endpoint := preload("endpoint.gd")
const GrpcChannel := preload("grpc_channel.gd")
const LatestValueQueue := preload("latest_value_queue.gd")
const Session := preload("session.gd")
const Socket := preload("socket.gd")

## GDScript has no blocking socket wait, so the idle thread polls.
const POLL_INTERVAL_MS := 2
const RETRY_INTERVAL_S := 0.25
const REJECTED_RETRY_INTERVAL_S := 1.5
const CONNECT_TIMEOUT_S := 0.7
## Detects a half-open connection, as left by a suspend or a loss of Wi-Fi.
const IDLE_TIMEOUT_S := 3.0

## "greeting" (null once the link is lost), "lighting", "hands" and "problem".
var inbox := LatestValueQueue.new()
## Keyed by the names of PushRequest's kinds. Times are on [method Session.get_time_s].
var outbox := LatestValueQueue.new()

var _thread := Thread.new()
var _is_stopping := false


func start(endpoints: Array[Endpoint], subscription: Dictionary) -> void:
	_thread.start(_reconnect_until_stopped.bind(endpoints, subscription))


func stop() -> void:
	_is_stopping = true
	_thread.wait_to_finish()


func _reconnect_until_stopped(endpoints: Array[Endpoint], subscription: Dictionary) -> void:
	while not _is_stopping:
		var problem := "No sidecar at %s. Start `roomlight serve`." % " or ".join(endpoints)
		var retry_interval_s := RETRY_INTERVAL_S
		for endpoint in endpoints:
			var socket := _open_socket(endpoint)
			var rejection_reason := ""
			if socket.state == Socket.State.OPEN:
				rejection_reason = _run_session(socket, endpoint, subscription)
			elif socket.state == Socket.State.UNTRUSTED:
				rejection_reason = "it lacks the paired certificate. Run `roomlight pair` again, and restart it"
			socket.close()
			if rejection_reason:
				problem = "Cannot use the sidecar at %s: %s." % [endpoint, rejection_reason]
				retry_interval_s = REJECTED_RETRY_INTERVAL_S
		inbox.put("problem", problem)
		var deadline_s := Session.get_time_s() + retry_interval_s
		while Session.get_time_s() < deadline_s and not _is_stopping:
			OS.delay_msec(10)


func _open_socket(endpoint: Endpoint) -> Socket:
	var socket := Socket.new(endpoint)
	var started_s := Session.get_time_s()
	while socket.state < Socket.State.OPEN and not _is_stopping:
		var is_connecting := socket.state == Socket.State.CONNECTING
		if (
			Session.get_time_s() - started_s
			> (CONNECT_TIMEOUT_S if is_connecting else IDLE_TIMEOUT_S)
		):
			break
		OS.delay_msec(POLL_INTERVAL_MS)
		socket.advance_state()
	return socket


## Blocks until the connection ends. Returns the reason if the sidecar rejected this client.
func _run_session(socket: Socket, endpoint: Endpoint, subscription: Dictionary) -> String:
	var channel := GrpcChannel.new(endpoint.server_name, endpoint.tls != null, endpoint.token)
	var session := Session.new(channel, subscription, inbox)
	var last_received_s := Session.get_time_s()
	outbox.take_all()  # Discards items queued for a previous connection.
	while (
		socket.state == Socket.State.OPEN
		and not (_is_stopping or channel.error or session.rejection_reason)
	):
		var bytes := socket.read()
		if bytes:
			last_received_s = Session.get_time_s()
			channel.receive(bytes)
		elif Session.get_time_s() - last_received_s > IDLE_TIMEOUT_S:
			break
		else:
			OS.delay_msec(POLL_INTERVAL_MS)
		session.send_from(outbox)
		if channel.outgoing and socket.state == Socket.State.OPEN:
			channel.outgoing = channel.outgoing.slice(socket.write(channel.outgoing))
	if session.is_greeted:
		inbox.put("greeting", null)
	return session.rejection_reason
