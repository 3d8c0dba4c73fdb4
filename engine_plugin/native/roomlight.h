/* Runs the estimator's graphs on ONNX Runtime, for Godot and Unity.
 *
 * Calls are synchronous. An estimator may be used by one thread at a time; separate estimators are independent.
 * A function that returns `const char *` returns NULL on success, or a UTF-8 error message that stays valid until
 * the estimator's next call. Axes and units are those of docs/conventions.md. A transform is 12 floats: the 3x3
 * rotation in row-major order, then the translation in metres. */
#ifndef ROOMLIGHT_H
#define ROOMLIGHT_H

#include <stdint.h>

#ifdef _WIN32
#define RL_EXPORT __declspec(dllexport)
#else
#define RL_EXPORT __attribute__((visibility("default")))
#endif

enum { RL_MANIFEST_VERSION = 1, RL_MAX_POINT_COUNT = 64, RL_JOINT_COUNT = 26, RL_ROOM_SCOPE = -1 };

typedef struct RlEstimator RlEstimator;

typedef struct {
  const uint8_t *rgba;       /* sRGB, top row first, with no padding. Alpha is ignored. See rl_get_image_size. */
  const uint16_t *depth_mm;  /* Along the view axis, over the image's field of view; 0 where unknown. May be NULL. */
  const float *pose;         /* The camera-to-world transform, or NULL if the camera is not tracked. */
  const float *left_joints;  /* RL_JOINT_COUNT world positions in OpenXR's order, or NULL if not tracked. */
  const float *right_joints;
  double time_s;             /* The capture time, on any clock. An earlier time than the last resets the state. */
  int32_t width, height, depth_width, depth_height;
  float intrinsics[4];       /* fx / width, fy / height, cx / width, cy / height */
  float exposure;            /* Proportional to exposure time multiplied by ISO, or 0 if unknown. */
  float cpu_budget;          /* The fraction of one core that rl_estimate_light may use, or 0 for no limit. */
} RlFrame;

/* Call once before rl_load_graph: NULL selects the runtime that is installed beside this library.
 * Repeated calls do nothing. It is thread-safe, and its error message is a constant. */
RL_EXPORT const char *rl_load_runtime(const char *utf8_path);

RL_EXPORT RlEstimator *rl_create_estimator(void);
RL_EXPORT void rl_destroy_estimator(RlEstimator *estimator);

/* Load the manifest's graphs in its order, after checking their hashes. For hands, stop before "frame".
 * `data_name` and `data` are the graph's external data file, or NULL. The caller may free the bytes afterwards. */
RL_EXPORT const char *rl_load_graph(RlEstimator *estimator, const char *name, const uint8_t *model, int32_t model_size,
                                    const char *data_name, const uint8_t *data, int32_t data_size);

/* The size of the graphs' largest image. Any size is resampled, but this one is the fastest and loses nothing. */
RL_EXPORT void rl_get_image_size(const RlEstimator *estimator, int32_t *width, int32_t *height);

/* Runs the matte, `frame`, each graph that is flagged, and the points. It takes up to 0.1 s, so use a worker thread.
 * To stay within the budget, supply no frame for the next "frame_interval_s" seconds (a tensor).
 * After a frame with a pose, frames without one are ignored, so the light holds while tracking is lost. */
RL_EXPORT const char *rl_estimate_light(RlEstimator *estimator, const RlFrame *frame);

/* Runs only the matte. Use a second estimator on its own thread, so that hands never wait for the light. */
RL_EXPORT const char *rl_estimate_hands(RlEstimator *estimator, const RlFrame *frame);

/* A float tensor's values, valid until the estimator's next call that is not a getter; NULL if it has none yet.
 * `scope` is RL_ROOM_SCOPE, or an index into the last rl_set_points. README.md lists the tensors. */
RL_EXPORT const float *rl_get_tensor(const RlEstimator *estimator, int32_t scope, const char *name, int32_t *count);

/* 0 while there is no lighting. Otherwise it changes whenever the panoramas do. */
RL_EXPORT int32_t rl_get_shape_id(const RlEstimator *estimator);

/* Replaces the named points. A point keeps its state for as long as its id is listed. `positions` has 3 per id. */
RL_EXPORT const char *rl_set_points(RlEstimator *estimator, const int32_t *ids, const float *positions, int32_t count);

/* Transforms the state into a new tracking space; the next frame updates the lighting. NULL resets the state. */
RL_EXPORT const char *rl_recentre(RlEstimator *estimator, const float *old_to_new);

/* The room's radiance, coverage and key density. The bytes are valid until the estimator's next call. */
RL_EXPORT const char *rl_save_room(RlEstimator *estimator, const uint8_t **bytes, int32_t *size);

/* Replaces the state and the lighting with a saved room's. After an error, both are unchanged. */
RL_EXPORT const char *rl_restore_room(RlEstimator *estimator, const uint8_t *bytes, int32_t size);

/* Runs a graph on its recorded step (decompressed), without touching the state. `error` is the largest relative
 * RMS error of an output, to compare with the manifest's tolerance. `time_s` is the duration of a warm run. */
RL_EXPORT const char *rl_check_step(RlEstimator *estimator, const char *name, const uint8_t *step, int32_t step_size,
                                    float *error, float *time_s);

#endif
