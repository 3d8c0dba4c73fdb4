/* check_steps LIBRARY [NAME MODEL DATA_NAME STEP]...
 * Prints each graph's error on its step, then the first harmonic for a test image. DATA_NAME is "-" for none. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roomlight.h"

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym GetProcAddress
#else
#include <dlfcn.h>
#endif
#define CALL(name) ((__typeof__(&name))dlsym(library, #name))

enum { WIDTH = 640, HEIGHT = 480 };

static void exit_on_error(const char *error) {
  if (error) fprintf(stderr, "%s\n", error), exit(1);
}

static uint8_t *read_file(const char *path, int32_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) exit_on_error(path);
  fseek(file, 0, SEEK_END);
  uint8_t *bytes = malloc(*size = ftell(file));
  rewind(file);
  fread(bytes, 1, *size, file);
  fclose(file);
  return bytes;
}

int main(int count, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW);
  exit_on_error(library ? CALL(rl_load_runtime)(NULL) : "The library did not load.");
  RlEstimator *estimator = CALL(rl_create_estimator)();
  for (char **graph = arguments + 2; graph < arguments + count; graph += 4) {
    int32_t model_size, data_size = 0, step_size;
    uint8_t *model = read_file(graph[1], &model_size), *step = read_file(graph[3], &step_size);
    uint8_t *data = strcmp(graph[2], "-") ? read_file(graph[2], &data_size) : NULL;
    float error, time_s;
    exit_on_error(CALL(rl_load_graph)(estimator, graph[0], model, model_size, graph[2], data, data_size));
    exit_on_error(CALL(rl_check_step)(estimator, graph[0], step, step_size, &error, &time_s));
    printf("%s %g\n", graph[0], error);
  }
  int32_t size;
  RlFrame frame = {.rgba = read_file("image.rgba", &size), .width = WIDTH, .height = HEIGHT,
                   .intrinsics = {0.6f, 0.8f, 0.5f, 0.5f}};
  exit_on_error(CALL(rl_estimate_light)(estimator, &frame));
  printf("first_harmonic %g\n", *CALL(rl_get_tensor)(estimator, RL_ROOM_SCOPE, "harmonics", &size));
  CALL(rl_destroy_estimator)(estimator);
}
