/* Converts a frame to the graphs' inputs. */
#include "estimator.h"
#include "resample.h"

enum { MAX_IMAGE_SIDE = 16384 };
static const float IDENTITY[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
static const double FIRST_ELAPSED_S = 1.0 / 30, MAX_ELAPSED_S = 1e3;

static bool is_size_valid(int32_t width, int32_t height) {
  return width > 0 && height > 0 && width <= MAX_IMAGE_SIDE && height <= MAX_IMAGE_SIDE;
}

const char *validate_frame(const RlFrame *frame) {
  if (!frame->rgba || !is_size_valid(frame->width, frame->height))
    return "The frame needs pixels, and a width and height from 1 to 16384.";
  if (frame->depth_mm && !is_size_valid(frame->depth_width, frame->depth_height))
    return "The frame's depth needs a width and height from 1 to 16384.";
  if (!are_finite(frame->intrinsics, 4) || frame->intrinsics[0] <= 0 || frame->intrinsics[1] <= 0)
    return "The frame's intrinsics must be finite, with positive focal lengths.";
  if (!__builtin_isfinite(frame->time_s) || (frame->pose && !are_finite(frame->pose, 12)))
    return "The frame's time and pose must be finite.";
  return NULL;
}

/* World positions to the camera's frame. They stay zero for a hand that is not tracked. */
static void transform_joints(const float *world, const float *pose, float *camera) {
  if (!world || !pose || !are_finite(world, 3 * RL_JOINT_COUNT)) return;
  for (int joint = 0; joint < RL_JOINT_COUNT; joint++, world += 3, camera += 3)
    for (int row = 0; row < 3; row++)
      for (int column = 0; column < 3; column++)
        camera[column] += pose[3 * row + column] * (world[row] - pose[9 + row]);
}

const char *set_frame_inputs(RlEstimator *estimator) {
  const RlFrame *frame = estimator->frame;
  Table *state = &estimator->state;
  const float *pose = frame->pose ? frame->pose : IDENTITY;
  double elapsed_s = estimator->has_frame ? frame->time_s - estimator->time_s : FIRST_ELAPSED_S;
  if (elapsed_s > MAX_ELAPSED_S) elapsed_s = MAX_ELAPSED_S;
  bool has_exposure = estimator->has_frame && frame->exposure > 0 && estimator->exposure > 0;
  const struct {
    const char *name;
    float value;
  } scalars[] = {
      {"is_up_known", frame->pose != NULL},
      {"elapsed_s", elapsed_s},
      {"matte_elapsed_s", elapsed_s},
      {"has_exposure", has_exposure},
      {"log_exposure_change", has_exposure ? log(frame->exposure) - log(estimator->exposure) : 0},
      {"cpu_budget", frame->cpu_budget > 0 ? frame->cpu_budget : 0},
      {"cpu_time_s", estimator->cpu_time_s},
      {"use_hands", 1},
      {"use_objects", 1},
      {"use_room", 1},
      {"use_scene", 1},
  };
  for (size_t index = 0; index < sizeof scalars / sizeof *scalars; index++)
    RETURN_IF_ERROR(set_scalar(state, scalars[index].name, scalars[index].value));
  float joints[2][3 * RL_JOINT_COUNT] = {0};
  transform_joints(frame->left_joints, frame->pose, joints[0]);
  transform_joints(frame->right_joints, frame->pose, joints[1]);
  RETURN_IF_ERROR(set_tensor(state, "joints", joints, sizeof joints));
  RETURN_IF_ERROR(set_tensor(state, "intrinsics", frame->intrinsics, sizeof frame->intrinsics));
  RETURN_IF_ERROR(set_tensor(state, "camera_to_world", pose, 9 * sizeof(float)));
  return set_tensor(state, "camera_position", pose + 9, 3 * sizeof(float));
}

/* An image's shape is (1, height, width, 4). */
static Size get_image_size(const Port *port) { return (Size){port->shape[2], port->shape[1]}; }

/* A depth map's or a mask's shape ends in (height, width). */
static Size get_plane_size(const Port *port) {
  return (Size){port->shape[port->rank - 1], port->shape[port->rank - 2]};
}

static bool is_image(const Port *port) { return port->is_uint8 && port->rank == 4 && port->shape[3] == 4; }

void rl_get_image_size(const RlEstimator *estimator, int32_t *width, int32_t *height) {
  Size largest = {0, 0};
  for (const Graph *graph = estimator->graphs; graph; graph = graph->next)
    for (const Port *port = graph->inputs; port < graph->inputs + graph->input_count; port++)
      if (is_image(port) && get_image_size(port).width > largest.width) largest = get_image_size(port);
  *width = largest.width;
  *height = largest.height;
}

static const Port *find_output(const RlEstimator *estimator, const char *name) {
  for (const Graph *graph = estimator->graphs; graph; graph = graph->next)
    for (const Port *port = graph->outputs; port < graph->outputs + graph->output_count; port++)
      if (!strcmp(get_stored_name(port), name)) return port;
  return NULL;
}

/* The frame's pixels, with the hand mask as alpha. The matte's own graphs get them as they came. */
static const char *get_source_pixels(RlEstimator *estimator, const Port *port, const uint8_t **pixels) {
  const RlFrame *frame = estimator->frame;
  const Tensor *masked = find_tensor(&estimator->images, "masked_frame");
  *pixels = masked ? masked->data : frame->rgba;
  if (masked || has_prefix(port->name, "matte_")) return NULL;
  const Tensor *logits = find_tensor(&estimator->state, "matte_logits"),
               *coefficients = find_tensor(&estimator->state, "matte_coefficients");
  if (!logits || !coefficients || coefficients->size != 4 * logits->size) return "The matte's graphs are not loaded.";
  size_t size = (size_t)4 * frame->width * frame->height;
  uint8_t *rgba = reserve_tensor(&estimator->images, "masked_frame", size);
  if (!rgba) return OUT_OF_MEMORY;
  *pixels = memcpy(rgba, frame->rgba, size);
  return write_hand_mask((const float *)logits->data, (const float *)coefficients->data,
                         get_plane_size(find_output(estimator, logits->name)), rgba,
                         (Size){frame->width, frame->height});
}

const char *resample_inputs(RlEstimator *estimator, const Graph *graph) {
  const RlFrame *frame = estimator->frame;
  for (const Port *port = graph->inputs; port < graph->inputs + graph->input_count; port++) {
    bool is_depth = frame->depth_mm && port->rank >= 3 && !port->is_uint8 && strstr(port->name, "depth_m");
    if (!(is_image(port) || is_depth) || find_tensor(&estimator->images, port->name)) continue;
    void *target = reserve_tensor(&estimator->images, port->name, port->size);
    if (!target) return OUT_OF_MEMORY;
    if (is_depth) {
      resample_depth(frame->depth_mm, (Size){frame->depth_width, frame->depth_height}, target, get_plane_size(port));
      continue;
    }
    const uint8_t *pixels;
    RETURN_IF_ERROR(get_source_pixels(estimator, port, &pixels));
    RETURN_IF_ERROR(resample_image(pixels, (Size){frame->width, frame->height}, target, get_image_size(port)));
  }
  return NULL;
}
