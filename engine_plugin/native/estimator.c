/* The loop that runs the graphs. sidecar/roomlight/host/session.py is its counterpart in Python. */
#include "estimator.h"

/* Lets a test check that the committed binaries were built from this source. */
RL_EXPORT const char rl_source_sha256[] = SOURCE_SHA256;

RlEstimator *rl_create_estimator(void) {
  RlEstimator *estimator = calloc(1, sizeof(RlEstimator));
  if (estimator) estimator->state.parent = &estimator->images;
  return estimator;
}

void rl_destroy_estimator(RlEstimator *estimator) {
  if (!estimator) return;
  reset_state(estimator);
  for (Graph *graph = estimator->graphs, *next; graph; graph = next) {
    next = graph->next;
    release_graph(graph);
  }
  free(estimator->saved_room);
  free(estimator);
}

void reset_state(RlEstimator *estimator) {
  clear_table(&estimator->state);
  clear_table(&estimator->images);
  reset_points(estimator);
  estimator->has_frame = false;
  estimator->shape_id = 0;
}

const char *rl_load_graph(RlEstimator *estimator, const char *name, const uint8_t *model, int32_t model_size,
                          const char *data_name, const uint8_t *data, int32_t data_size) {
  Graph *graph = calloc(1, sizeof(Graph)), **link = &estimator->graphs;
  if (!graph) return OUT_OF_MEMORY;
  snprintf(graph->name, NAME_SIZE, "%s", name);
  const char *error = load_graph(graph, model, model_size, data_name, data, data_size);
  if (error) {
    snprintf(estimator->error, sizeof estimator->error, "%s", error);
    release_graph(graph);
    return estimator->error;
  }
  while (*link) link = &(*link)->next;
  *link = graph;
  return NULL;
}

Graph *find_graph(const RlEstimator *estimator, const char *name) {
  Graph *graph = estimator->graphs;
  while (graph && strcmp(graph->name, name)) graph = graph->next;
  return graph;
}

const char *run_named_graph(RlEstimator *estimator, const char *name, const Table *source, Table *target) {
  Graph *graph = find_graph(estimator, name);
  if (!graph) {
    snprintf(estimator->error, sizeof estimator->error, "The graph \"%s\" is not loaded.", name);
    return estimator->error;
  }
  if (estimator->frame) RETURN_IF_ERROR(resample_inputs(estimator, graph));
  return run_graph(graph, source, target);
}

/* Runs the graph for as long as its `run_` flag is set. */
static const char *run_while_flagged(RlEstimator *estimator, const Graph *graph, bool *has_run) {
  char flag[2 * NAME_SIZE];
  snprintf(flag, sizeof flag, "run_%s", graph->name);
  for (*has_run = false; is_flag_set(&estimator->state, flag); *has_run = true) {
    remove_tensor(&estimator->state, flag);
    RETURN_IF_ERROR(run_named_graph(estimator, graph->name, &estimator->state, &estimator->state));
  }
  return NULL;
}

static bool are_outputs_finite(const Graph *graph, const Table *table) {
  for (size_t index = 0; index < graph->output_count; index++) {
    const Tensor *tensor = find_tensor(table, get_stored_name(&graph->outputs[index]));
    if (tensor && !are_finite((const float *)tensor->data, tensor->size / sizeof(float))) return false;
  }
  return true;
}

/* The matte's graphs are those before `frame`. The first always runs, and flags the others. */
static const char *update_matte(RlEstimator *estimator, bool *needs_reset) {
  RETURN_IF_ERROR(set_frame_inputs(estimator));
  const Graph *graph = estimator->graphs, *end = find_graph(estimator, "frame");
  if (graph != end) RETURN_IF_ERROR(run_named_graph(estimator, graph->name, &estimator->state, &estimator->state));
  for (bool has_run; graph != end; graph = graph->next) {
    RETURN_IF_ERROR(run_while_flagged(estimator, graph, &has_run));
    *needs_reset |= !are_outputs_finite(graph, &estimator->state);
  }
  return NULL;
}

const char *update_lighting(RlEstimator *estimator, bool *has_finished_round) {
  Table *state = &estimator->state;
  bool has_observed = false;
  for (const Graph *graph = estimator->graphs; graph; graph = graph->next) {
    bool has_run;
    RETURN_IF_ERROR(run_while_flagged(estimator, graph, &has_run));
    if (has_run && !strcmp(graph->name, "lights")) estimator->shape_id = ++estimator->last_shape_id;
    has_observed |= has_run && !strcmp(graph->name, "objects");
  }
  RETURN_IF_ERROR(run_named_graph(estimator, "publish", state, state));
  *has_finished_round = has_observed && !is_flag_set(state, "has_objects_target");
  return NULL;
}

static const char *update_light(RlEstimator *estimator, bool *needs_reset) {
  Table *state = &estimator->state;
  int32_t previous_shape_id = estimator->shape_id;
  bool has_finished_round = false;
  RETURN_IF_ERROR(update_matte(estimator, needs_reset));
  RETURN_IF_ERROR(run_named_graph(estimator, "frame", state, state));
  if ((*needs_reset |= is_flag_set(state, "is_cut"))) return NULL;
  RETURN_IF_ERROR(update_lighting(estimator, &has_finished_round));
  if ((*needs_reset = !is_flag_set(state, "is_finite"))) return NULL;
  return update_points(estimator, estimator->shape_id != previous_shape_id, has_finished_round);
}

/* Calls `update` for the frame, and once more on a reset state if it asks for that. An error resets the state. */
static const char *process_frame(RlEstimator *estimator, const RlFrame *frame,
                                 const char *(*update)(RlEstimator *, bool *needs_reset)) {
  double start_s = get_cpu_time_s();
  if (estimator->has_frame && frame->time_s < estimator->time_s) reset_state(estimator);
  estimator->frame = frame;
  bool needs_reset = false;
  const char *error = update(estimator, &needs_reset);
  if (!error && needs_reset) {
    reset_state(estimator);
    needs_reset = false;
    error = update(estimator, &needs_reset);
  }
  if (!error && needs_reset) error = "The graphs' outputs are not finite for this frame.";
  clear_table(&estimator->images);
  estimator->frame = NULL;
  estimator->has_frame = true;
  estimator->time_s = frame->time_s;
  estimator->exposure = frame->exposure;
  estimator->cpu_time_s = get_cpu_time_s() - start_s;
  if (error) reset_state(estimator);
  return error;
}

const char *rl_estimate_light(RlEstimator *estimator, const RlFrame *frame) {
  RETURN_IF_ERROR(validate_frame(frame));
  if (estimator->shape_id && is_flag_set(&estimator->state, "is_up_known") != (frame->pose != NULL)) {
    if (!frame->pose && estimator->has_frame) return NULL;
    reset_state(estimator); /* The state is in another space than the frame. */
  }
  return process_frame(estimator, frame, update_light);
}

const char *rl_estimate_hands(RlEstimator *estimator, const RlFrame *frame) {
  RETURN_IF_ERROR(validate_frame(frame));
  return process_frame(estimator, frame, update_matte);
}

const float *rl_get_tensor(const RlEstimator *estimator, int32_t scope, const char *name, int32_t *count) {
  const Tensor *tensor = NULL;
  if (scope == RL_ROOM_SCOPE)
    tensor = find_tensor(&estimator->state, name);
  else if (scope >= 0 && scope < estimator->point_count && estimator->points[scope].state.first)
    tensor = find_tensor(&estimator->points[scope].state, name);
  *count = tensor ? tensor->size / sizeof(float) : 0;
  return tensor ? (const float *)tensor->data : NULL;
}

int32_t rl_get_shape_id(const RlEstimator *estimator) { return estimator->shape_id; }

const char *rl_recentre(RlEstimator *estimator, const float *old_to_new) {
  Table *state = &estimator->state;
  if (!old_to_new) reset_state(estimator);
  if (!estimator->shape_id || !is_flag_set(state, "is_up_known")) return NULL;
  if (!are_finite(old_to_new, 12)) return "old_to_new is not finite.";
  reset_points(estimator);
  RETURN_IF_ERROR(set_tensor(state, "old_to_new", old_to_new, 9 * sizeof(float)));
  RETURN_IF_ERROR(set_tensor(state, "old_origin", old_to_new + 9, 3 * sizeof(float)));
  return run_named_graph(estimator, "recentre", state, state);
}
