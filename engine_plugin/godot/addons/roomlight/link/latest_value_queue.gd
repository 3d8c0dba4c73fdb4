@tool
extends RefCounted
## A thread-safe queue that keeps only the latest value of each kind.

var _mutex := Mutex.new()
var _items := {}


func put(kind: String, value: Variant) -> void:
	_mutex.lock()
	_items.erase(kind)  # Orders the kinds by their latest insertion.
	_items[kind] = value
	_mutex.unlock()


func take_all() -> Dictionary:
	_mutex.lock()
	var items := _items
	_items = {}
	_mutex.unlock()
	return items
