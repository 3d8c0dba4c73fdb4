@tool
extends RefCounted
## The tree's nodes of one class, kept current so that no frame has to search the tree.

## Emitted for each node that enters the tree after construction.
signal node_added(node: Node)

var _class_name: String
var _nodes: Dictionary[Node, bool] = {}


func _init(tree: SceneTree, indexed_class_name: String) -> void:
	_class_name = indexed_class_name
	for node in tree.root.find_children("*", _class_name, true, false):
		_nodes[node] = true
	tree.node_added.connect(_on_node_added)
	tree.node_removed.connect(_on_node_removed)


func list_nodes() -> Array[Node]:
	return _nodes.keys()


func _on_node_added(node: Node) -> void:
	if node.is_class(_class_name):
		_nodes[node] = true
		node_added.emit(node)


func _on_node_removed(node: Node) -> void:
	_nodes.erase(node)
