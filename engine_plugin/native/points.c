/* Runs the `point` graph for each named point. sidecar/roomlight/host/points.py is its counterpart in Python. */
#include "estimator.h"

/* For each round of the objects cue, so that many points cost no more than a few. */
enum { MAX_OBSERVED_COUNT = 4 };

void reset_points(RlEstimator *estimator) {
  for (Point *point = estimator->points; point < estimator->points + estimator->point_count; point++) {
    clear_table(&point->state);
    point->is_current = false;
  }
}

const char *rl_set_points(RlEstimator *estimator, const int32_t *ids, const float *positions, int32_t count) {
  if (count < 0 || count > RL_MAX_POINT_COUNT) return "The number of points must be from 0 to 64.";
  if (!are_finite(positions, 3 * count)) return "The points' positions must be finite.";
  Point points[RL_MAX_POINT_COUNT];
  for (int32_t index = 0; index < count; index++, positions += 3) {
    /* The objects cue's own state must not reach a point's pass. */
    Point point = {.id = ids[index], .state = {.parent = &estimator->state, .private_prefix = "objects_"}};
    for (Point *old = estimator->points; old < estimator->points + estimator->point_count; old++)
      if (old->id == point.id && old->state.first) {
        point = *old;
        old->state.first = NULL;
        break;
      }
    point.is_current &= !memcmp(point.position, positions, sizeof point.position);
    memcpy(point.position, positions, sizeof point.position);
    points[index] = point;
  }
  reset_points(estimator);
  memcpy(estimator->points, points, count * sizeof(Point));
  estimator->point_count = count;
  return NULL;
}

static const char *run_point_graph(RlEstimator *estimator, Point *point) {
  point->is_current = true;
  RETURN_IF_ERROR(set_tensor(&point->state, "point_position", point->position, sizeof point->position));
  return run_named_graph(estimator, "point", &point->state, &point->state);
}

static const char *observe_point(RlEstimator *estimator, Point *point) {
  Table outputs = {0};
  point->observed_turn = ++estimator->observation_count;
  const char *error = run_named_graph(estimator, "objects", &point->state, &outputs);
  const Tensor *observation = find_tensor(&outputs, "objects_observation");
  if (!error && observation) error = set_tensor(&point->state, observation->name, observation->data, observation->size);
  clear_table(&outputs);
  return error ? error : run_point_graph(estimator, point);
}

/* The visible point whose last observation is the oldest, and not after `last_turn`; or NULL. */
static Point *select_point(RlEstimator *estimator, uint64_t last_turn) {
  Point *oldest = NULL;
  for (Point *point = estimator->points; point < estimator->points + estimator->point_count; point++)
    if (is_flag_set(&point->state, "is_point_visible") && point->observed_turn <= last_turn &&
        (!oldest || point->observed_turn < oldest->observed_turn))
      oldest = point;
  return oldest;
}

const char *update_points(RlEstimator *estimator, bool has_new_shape, bool may_observe) {
  Point *point, *end = estimator->points + estimator->point_count;
  for (point = estimator->points; point < end; point++)
    if (!point->is_current || has_new_shape || may_observe) RETURN_IF_ERROR(run_point_graph(estimator, point));
  uint64_t last_turn = estimator->observation_count;
  for (int count = 0; may_observe && count < MAX_OBSERVED_COUNT && (point = select_point(estimator, last_turn)); count++)
    RETURN_IF_ERROR(observe_point(estimator, point));
  for (point = estimator->points; point < end; point++)
    RETURN_IF_ERROR(run_named_graph(estimator, "publish", &point->state, &point->state));
  return NULL;
}
