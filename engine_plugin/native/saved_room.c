/* A saved room is a tensor file of the `save` graph's outputs, which are the `restore` graph's inputs. */
#include "estimator.h"

const char *rl_save_room(RlEstimator *estimator, const uint8_t **bytes, int32_t *size) {
  if (!estimator->shape_id) return "There is no room to save before the first frame.";
  Table room = {0};
  const char *error = run_named_graph(estimator, "save", &estimator->state, &room);
  free(estimator->saved_room);
  *bytes = estimator->saved_room = error ? NULL : encode_tensors(&room, size);
  clear_table(&room);
  return error ? error : *bytes ? NULL : OUT_OF_MEMORY;
}

static bool is_room_valid(const Graph *restore, const Table *room) {
  for (const Port *port = restore->inputs; port < restore->inputs + restore->input_count; port++) {
    const Tensor *tensor = find_tensor(room, port->name);
    if (!tensor || tensor->size != port->size) return false;
    const float *values = (const float *)tensor->data;
    for (size_t index = 0; index < port->size / sizeof(float); index++)
      if (!(values[index] >= 0 && values[index] < 1e12f)) return false;
  }
  return true;
}

const char *rl_restore_room(RlEstimator *estimator, const uint8_t *bytes, int32_t size) {
  Graph *restore = find_graph(estimator, "restore");
  if (!restore) return "The graph \"restore\" is not loaded.";
  Table room = {0};
  bool is_valid = decode_tensors(&room, bytes, size) && is_room_valid(restore, &room), has_finished_round;
  if (is_valid) reset_state(estimator);
  const char *error = is_valid ? run_graph(restore, &room, &estimator->state)
                               : "The saved room is damaged, or is from a newer version of roomlight.";
  clear_table(&room);
  RETURN_IF_ERROR(error);
  RETURN_IF_ERROR(update_lighting(estimator, &has_finished_round));
  return update_points(estimator, true, false);
}
