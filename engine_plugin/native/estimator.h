/* The estimator's internals, which its source files share. */
#ifndef ROOMLIGHT_ESTIMATOR_H
#define ROOMLIGHT_ESTIMATOR_H

#include "graph.h"
#include "roomlight.h"

typedef struct {
  int32_t id;
  float position[3];
  Table state;
  bool is_current;        /* Whether `state` was computed for `position`. */
  uint64_t observed_turn; /* 0 until the objects cue has observed it. */
} Point;

struct RlEstimator {
  Graph *graphs; /* A list, in the manifest's order. */
  Table state;
  Table images; /* The current frame at each graph's size, and the parent of `state`. */
  const RlFrame *frame;
  bool has_frame;
  double time_s, cpu_time_s;
  float exposure;
  int32_t shape_id, last_shape_id;
  Point points[RL_MAX_POINT_COUNT];
  int32_t point_count;
  uint64_t observation_count;
  uint8_t *saved_room;
  char error[512];
};

/* estimator.c */
Graph *find_graph(const RlEstimator *estimator, const char *name);
/* Runs a graph that must exist, on the current frame if it takes images. */
const char *run_named_graph(RlEstimator *estimator, const char *name, const Table *source, Table *target);
/* Runs the flagged graphs and then `publish`. */
const char *update_lighting(RlEstimator *estimator, bool *has_finished_round);
void reset_state(RlEstimator *estimator);

/* inputs.c */
const char *validate_frame(const RlFrame *frame);
/* Stores the current frame's inputs, except its images. */
const char *set_frame_inputs(RlEstimator *estimator);
/* Resamples the current frame for each of the graph's image and depth inputs that `images` lacks. */
const char *resample_inputs(RlEstimator *estimator, const Graph *graph);

/* points.c */
const char *update_points(RlEstimator *estimator, bool has_new_shape, bool may_observe);
void reset_points(RlEstimator *estimator);

#endif
