/* Compares a graph with its recorded step, as sidecar/roomlight/host/steps.py does. */
#include "estimator.h"

static const double MIN_RMS = 0.01;

/* The relative RMS error. `recorded` holds evenly spaced samples of the expected values. */
static float compute_error(const Tensor *output, const Tensor *recorded) {
  if (!recorded || recorded->size < sizeof(float)) return __builtin_inff();
  const float *values = (const float *)output->data, *expected = (const float *)recorded->data;
  size_t count = output->size / sizeof(float), sample_count = recorded->size / sizeof(float);
  double error_sum = 0, expected_sum = 0, min_sum = MIN_RMS * MIN_RMS * sample_count;
  for (size_t index = 0; index < sample_count; index++) {
    double difference = (double)values[index * count / sample_count] - expected[index];
    error_sum += difference * difference;
    expected_sum += (double)expected[index] * expected[index];
  }
  float error = sqrt(error_sum / (expected_sum > min_sum ? expected_sum : min_sum));
  return __builtin_isfinite(error) ? error : __builtin_inff();
}

const char *rl_check_step(RlEstimator *estimator, const char *name, const uint8_t *step, int32_t step_size,
                          float *error, float *time_s) {
  Table recorded = {0}, outputs = {0};
  const char *message = decode_tensors(&recorded, step, step_size) ? NULL : "The recorded step is damaged.";
  for (int run = 0; run < 2 && !message; run++) { /* The first run includes one-time allocations. */
    double start_s = get_cpu_time_s();
    message = run_named_graph(estimator, name, &recorded, &outputs);
    *time_s = get_cpu_time_s() - start_s;
  }
  const Graph *graph = find_graph(estimator, name);
  *error = 0;
  for (size_t index = 0; !message && index < graph->output_count; index++) {
    const Port *port = &graph->outputs[index];
    float port_error = compute_error(find_tensor(&outputs, get_stored_name(port)), find_tensor(&recorded, port->name));
    if (port_error > *error) *error = port_error;
  }
  clear_table(&recorded);
  clear_table(&outputs);
  return message;
}
