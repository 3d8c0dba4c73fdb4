/* The C library and the operating system. */
#ifndef ROOMLIGHT_PLATFORM_H
#define ROOMLIGHT_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __ANDROID__
#include "android/bionic.h"
#else
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#endif

#define OUT_OF_MEMORY "Out of memory."
/* Returns from the calling function if `call` returns an error message. */
#define RETURN_IF_ERROR(call)       \
  do {                              \
    const char *message_ = (call);  \
    if (message_) return message_;  \
  } while (0)

/* The address of ONNX Runtime's OrtGetApiBase, or NULL. A NULL `utf8_path` selects the installed runtime. */
void *find_runtime_entry(const char *utf8_path);

/* The calling thread's CPU time. On Windows, where that clock is too coarse, it is the elapsed time. */
double get_cpu_time_s(void);

#endif
