/* Tables of named tensors, and their file format: see sidecar/roomlight/host/tensor_file.py. */
#ifndef ROOMLIGHT_TENSORS_H
#define ROOMLIGHT_TENSORS_H

#include "platform.h"

enum { NAME_SIZE = 60 };

typedef struct Tensor {
  struct Tensor *next;
  char name[NAME_SIZE];
  uint32_t size; /* In bytes. */
  _Alignas(16) uint8_t data[];
} Tensor;

/* An all-zero table is empty. A name that it lacks is looked up in `parent`, unless it has `private_prefix`. */
typedef struct Table {
  Tensor *first;
  const struct Table *parent;
  const char *private_prefix;
} Table;

bool has_prefix(const char *text, const char *prefix);
bool are_finite(const float *values, size_t count);

const Tensor *find_tensor(const Table *table, const char *name);
/* The table's own tensor of this name and size, added as zeros if necessary. NULL if out of memory. */
void *reserve_tensor(Table *table, const char *name, size_t size);
const char *set_tensor(Table *table, const char *name, const void *data, size_t size);
const char *set_scalar(Table *table, const char *name, float value);
/* Whether the tensor exists and its first value exceeds 0.5. */
bool is_flag_set(const Table *table, const char *name);
void remove_tensor(Table *table, const char *name);
void clear_table(Table *table);

/* The table's own tensors. The caller frees the result, which is NULL if out of memory. */
uint8_t *encode_tensors(const Table *table, int32_t *size);
/* Returns false if the bytes are not a whole tensor file. */
bool decode_tensors(Table *table, const uint8_t *bytes, int32_t size);

#endif
