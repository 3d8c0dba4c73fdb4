/* One fixed-shape ONNX graph, which runs on the calling thread. */
#ifndef ROOMLIGHT_GRAPH_H
#define ROOMLIGHT_GRAPH_H

#include "tensors.h"

enum { MAX_PORT_COUNT = 96, MAX_RANK = 6 };

/* An input or an output. */
typedef struct {
  char name[NAME_SIZE];
  int64_t shape[MAX_RANK];
  size_t rank, size; /* `size` is in bytes. */
  bool is_uint8;     /* Otherwise float32. */
} Port;

typedef struct Graph {
  struct Graph *next;
  struct OrtSession *session;
  char name[NAME_SIZE], error[512];
  size_t input_count, output_count;
  Port inputs[MAX_PORT_COUNT], outputs[MAX_PORT_COUNT];
} Graph;

/* `graph` is all zeros but for its name. Release it even after an error. */
const char *load_graph(Graph *graph, const uint8_t *model, size_t model_size, const char *data_name,
                       const uint8_t *data, size_t data_size);
void release_graph(Graph *graph);

/* Reads the inputs from `source`, with zeros for those that it lacks, and stores the outputs in `target`. */
const char *run_graph(Graph *graph, const Table *source, Table *target);

/* The name under which an output is stored: `next_x` replaces the state `x`. */
const char *get_stored_name(const Port *output);

#endif
