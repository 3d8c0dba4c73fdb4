#include "tensors.h"

static const char MAGIC[4] = {'R', 'L', 'T', '1'};
enum { HEADER_SIZE = NAME_SIZE + sizeof(uint32_t), MAX_FILE_TENSOR_COUNT = 1024 };

bool has_prefix(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool are_finite(const float *values, size_t count) {
  bool result = true;
  for (size_t index = 0; index < count; index++) result &= __builtin_isfinite(values[index]);
  return result;
}

/* The link that points to the tensor, or the list's terminating link. */
static Tensor **find_link(Table *table, const char *name) {
  Tensor **link = &table->first;
  while (*link && strcmp((*link)->name, name)) link = &(*link)->next;
  return link;
}

const Tensor *find_tensor(const Table *table, const char *name) {
  const Tensor *tensor = *find_link((Table *)table, name);
  if (tensor || !table->parent || (table->private_prefix && has_prefix(name, table->private_prefix))) return tensor;
  return find_tensor(table->parent, name);
}

void *reserve_tensor(Table *table, const char *name, size_t size) {
  Tensor *tensor = *find_link(table, name);
  if (tensor && tensor->size == size) return tensor->data;
  remove_tensor(table, name);
  if (!(tensor = calloc(1, sizeof(Tensor) + size))) return NULL;
  snprintf(tensor->name, NAME_SIZE, "%s", name);
  tensor->size = size;
  *find_link(table, name) = tensor;
  return tensor->data;
}

const char *set_tensor(Table *table, const char *name, const void *data, size_t size) {
  void *target = reserve_tensor(table, name, size);
  if (!target) return OUT_OF_MEMORY;
  memmove(target, data, size);
  return NULL;
}

const char *set_scalar(Table *table, const char *name, float value) {
  return set_tensor(table, name, &value, sizeof value);
}

bool is_flag_set(const Table *table, const char *name) {
  const Tensor *tensor = find_tensor(table, name);
  return tensor && *(const float *)tensor->data > 0.5f;
}

void remove_tensor(Table *table, const char *name) {
  Tensor **link = find_link(table, name), *tensor = *link;
  if (tensor) *link = tensor->next;
  free(tensor);
}

void clear_table(Table *table) {
  while (table->first) remove_tensor(table, table->first->name);
}

uint8_t *encode_tensors(const Table *table, int32_t *size) {
  *size = sizeof MAGIC;
  for (const Tensor *tensor = table->first; tensor; tensor = tensor->next) *size += HEADER_SIZE + tensor->size;
  uint8_t *bytes = calloc(1, *size);
  if (!bytes) return NULL;
  memcpy(bytes, MAGIC, sizeof MAGIC);
  uint8_t *record = bytes + sizeof MAGIC;
  for (const Tensor *tensor = table->first; tensor; tensor = tensor->next) {
    memcpy(record, tensor->name, NAME_SIZE);
    memcpy(record + NAME_SIZE, &tensor->size, sizeof tensor->size);
    memcpy(record + HEADER_SIZE, tensor->data, tensor->size);
    record += HEADER_SIZE + tensor->size;
  }
  return bytes;
}

bool decode_tensors(Table *table, const uint8_t *bytes, int32_t size) {
  if (size < (int32_t)sizeof MAGIC || memcmp(bytes, MAGIC, sizeof MAGIC)) return false;
  const uint8_t *record = bytes + sizeof MAGIC, *end = bytes + size;
  for (int count = 0; end - record >= HEADER_SIZE && count < MAX_FILE_TENSOR_COUNT; count++) {
    uint32_t data_size;
    memcpy(&data_size, record + NAME_SIZE, sizeof data_size);
    if (record[NAME_SIZE - 1] || data_size > end - record - HEADER_SIZE) return false;
    if (set_tensor(table, (const char *)record, record + HEADER_SIZE, data_size)) return false;
    record += HEADER_SIZE + data_size;
  }
  return record == end;
}
