#include "graph.h"

#include "onnxruntime_c_api.h"
#include "roomlight.h"

/* The first version that reads external data from memory. */
enum { ORT_VERSION = 18 };

static const OrtApi *ort;
static OrtEnv *environment;
static OrtMemoryInfo *cpu_memory;
static OrtAllocator *allocator;

static const char *start_runtime(const char *utf8_path) {
  const OrtApiBase *(*get_api_base)(void) = find_runtime_entry(utf8_path);
  if (!get_api_base) return "ONNX Runtime's library is missing or did not load. Run `roomlight install` again.";
  if (!(ort = get_api_base()->GetApi(ORT_VERSION))) return "ONNX Runtime is older than version 1.18.";
  bool has_failed = ort->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "roomlight", &environment) ||
                    ort->DisableTelemetryEvents(environment) ||
                    ort->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &cpu_memory) ||
                    ort->GetAllocatorWithDefaultOptions(&allocator);
  return has_failed ? "ONNX Runtime did not start." : NULL;
}

const char *rl_load_runtime(const char *utf8_path) {
  static bool is_locked;
  while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) continue;
  const char *error = allocator ? NULL : start_runtime(utf8_path);
  __atomic_clear(&is_locked, __ATOMIC_RELEASE);
  return error;
}

static const char *format_error(Graph *graph, const char *reason, const char *detail) {
  snprintf(graph->error, sizeof graph->error, "The graph \"%s\" %s: %s", graph->name, reason, detail);
  return graph->error;
}

/* Returns NULL for success. Otherwise it releases `status`. */
static const char *convert_status(Graph *graph, OrtStatus *status) {
  if (!status) return NULL;
  format_error(graph, "failed", ort->GetErrorMessage(status));
  ort->ReleaseStatus(status);
  return graph->error;
}

static const char *read_shape(Graph *graph, const OrtTypeInfo *info, Port *port) {
  const OrtTensorTypeAndShapeInfo *tensor;
  ONNXTensorElementDataType type;
  RETURN_IF_ERROR(convert_status(graph, ort->CastTypeInfoToTensorInfo(info, &tensor)));
  if (!tensor) return format_error(graph, "has a port that is not a tensor", port->name);
  RETURN_IF_ERROR(convert_status(graph, ort->GetTensorElementType(tensor, &type)));
  RETURN_IF_ERROR(convert_status(graph, ort->GetDimensionsCount(tensor, &port->rank)));
  port->is_uint8 = type == ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8;
  if (port->rank > MAX_RANK || (!port->is_uint8 && type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT))
    return format_error(graph, "has a tensor of unsupported type or rank", port->name);
  RETURN_IF_ERROR(convert_status(graph, ort->GetDimensions(tensor, port->shape, port->rank)));
  port->size = port->is_uint8 ? 1 : sizeof(float);
  for (size_t axis = 0; axis < port->rank; axis++) {
    if (port->shape[axis] < 1) return format_error(graph, "has a tensor with no fixed shape", port->name);
    port->size *= port->shape[axis];
  }
  return NULL;
}

static const char *read_ports(Graph *graph, bool is_output, Port *ports, size_t *count) {
  OrtSession *session = graph->session;
  OrtStatus *status = (is_output ? ort->SessionGetOutputCount : ort->SessionGetInputCount)(session, count);
  RETURN_IF_ERROR(convert_status(graph, status));
  if (*count > MAX_PORT_COUNT) return format_error(graph, "has too many", is_output ? "outputs" : "inputs");
  for (size_t index = 0; index < *count; index++) {
    char *name;
    status = (is_output ? ort->SessionGetOutputName : ort->SessionGetInputName)(session, index, allocator, &name);
    RETURN_IF_ERROR(convert_status(graph, status));
    snprintf(ports[index].name, NAME_SIZE, "%s", name);
    allocator->Free(allocator, name);
    OrtTypeInfo *info;
    status = (is_output ? ort->SessionGetOutputTypeInfo : ort->SessionGetInputTypeInfo)(session, index, &info);
    RETURN_IF_ERROR(convert_status(graph, status));
    const char *error = read_shape(graph, info, &ports[index]);
    ort->ReleaseTypeInfo(info);
    RETURN_IF_ERROR(error);
  }
  return NULL;
}

static OrtStatus *add_external_data(OrtSessionOptions *options, const char *name, const uint8_t *data, size_t size) {
  ORTCHAR_T path[NAME_SIZE] = {0}; /* Wide characters on Windows. The name is ASCII. */
  for (int index = 0; name[index] && index < NAME_SIZE - 1; index++) path[index] = name[index];
  const ORTCHAR_T *paths[] = {path};
  char *buffers[] = {(char *)data};
  return ort->AddExternalInitializersFromFilesInMemory(options, paths, buffers, &size, 1);
}

const char *load_graph(Graph *graph, const uint8_t *model, size_t model_size, const char *data_name,
                       const uint8_t *data, size_t data_size) {
  if (!allocator) return "rl_load_runtime must succeed before a graph is loaded.";
  OrtSessionOptions *options = NULL;
  OrtStatus *status = ort->CreateSessionOptions(&options);
  if (!status) status = ort->SetIntraOpNumThreads(options, 1);
  /* An arena would keep each graph's peak memory, though only one graph runs at a time. */
  if (!status) status = ort->DisableCpuMemArena(options);
  if (!status && data && data_size) status = add_external_data(options, data_name, data, data_size);
  if (!status) status = ort->CreateSessionFromArray(environment, model, model_size, options, &graph->session);
  ort->ReleaseSessionOptions(options);
  RETURN_IF_ERROR(convert_status(graph, status));
  RETURN_IF_ERROR(read_ports(graph, false, graph->inputs, &graph->input_count));
  return read_ports(graph, true, graph->outputs, &graph->output_count);
}

void release_graph(Graph *graph) {
  if (graph->session) ort->ReleaseSession(graph->session);
  free(graph);
}

const char *get_stored_name(const Port *output) {
  return output->name + (has_prefix(output->name, "next_") ? strlen("next_") : 0);
}

static const char *wrap_input(Graph *graph, const Port *port, const Table *source, Table *zeros, OrtValue **value) {
  const Tensor *tensor = find_tensor(source, port->name);
  if (tensor && tensor->size != port->size) return format_error(graph, "has an input of the wrong size", port->name);
  void *data = tensor ? (void *)tensor->data : reserve_tensor(zeros, port->name, port->size);
  if (!data) return OUT_OF_MEMORY;
  ONNXTensorElementDataType type =
      port->is_uint8 ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
  return convert_status(
      graph, ort->CreateTensorWithDataAsOrtValue(cpu_memory, data, port->size, port->shape, port->rank, type, value));
}

static const char *store_output(Graph *graph, const Port *port, OrtValue *value, Table *target) {
  void *data;
  RETURN_IF_ERROR(convert_status(graph, ort->GetTensorMutableData(value, &data)));
  return set_tensor(target, get_stored_name(port), data, port->size);
}

const char *run_graph(Graph *graph, const Table *source, Table *target) {
  OrtValue *inputs[MAX_PORT_COUNT] = {0}, *outputs[MAX_PORT_COUNT] = {0};
  const char *input_names[MAX_PORT_COUNT], *output_names[MAX_PORT_COUNT], *error = NULL;
  Table zeros = {0};
  for (size_t index = 0; index < graph->output_count; index++) output_names[index] = graph->outputs[index].name;
  for (size_t index = 0; index < graph->input_count && !error; index++) {
    input_names[index] = graph->inputs[index].name;
    error = wrap_input(graph, &graph->inputs[index], source, &zeros, &inputs[index]);
  }
  if (!error)
    error = convert_status(graph, ort->Run(graph->session, NULL, input_names, (const OrtValue *const *)inputs,
                                           graph->input_count, output_names, graph->output_count, outputs));
  for (size_t index = 0; index < graph->output_count; index++) {
    if (!error) error = store_output(graph, &graph->outputs[index], outputs[index], target);
    ort->ReleaseValue(outputs[index]);
  }
  for (size_t index = 0; index < graph->input_count; index++) ort->ReleaseValue(inputs[index]);
  clear_table(&zeros);
  return error;
}
