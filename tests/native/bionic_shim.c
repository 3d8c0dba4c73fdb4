/* The functions in which Android's C library differs from glibc, as far as ONNX Runtime uses them.
 * emulated.py exports each shim_NAME as NAME, and forwards every other name to glibc. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BIONIC_MUTEX_SIZE = 40 };

long shim_sysconf(int name) {
  switch (name) {
    case 0x27: case 0x28: return 4096; /* The page size. */
    case 0x60: case 0x61: return sysconf(_SC_NPROCESSORS_ONLN);
    case 0x62: return sysconf(_SC_PHYS_PAGES);
    default: return 0;
  }
}

int shim_pthread_mutex_init(void *mutex, const pthread_mutexattr_t *attributes) {
  pthread_mutex_t own;
  pthread_mutex_init(&own, attributes);
  memcpy(mutex, &own, BIONIC_MUTEX_SIZE);
  return 0;
}

int shim_pthread_attr_init(void *attributes) { return 0; }
int shim_pthread_attr_setstacksize(void *attributes, size_t size) { return 0; }
int shim_pthread_create(pthread_t *thread, void *attributes, void *(*function)(void *), void *argument) {
  return pthread_create(thread, NULL, function, argument);
}

int *shim___errno(void) { return &errno; }
int shim___system_property_get(const char *name, char *value) { return *value = 0; }
size_t shim___strlen_chk(const char *text, size_t size) { return strlen(text); }
const char *shim___strchr_chk(const char *text, int character, size_t size) { return strchr(text, character); }
char *shim___gnu_strerror_r(int error, char *buffer, size_t size) { return strerror_r(error, buffer, size); }
void shim___FD_SET_chk(void) { abort(); }
void shim___FD_ISSET_chk(void) { abort(); }

/* All logging goes to stderr, unformatted where the arguments are variadic. */
int shim_vfprintf(void *file, const char *format, va_list values) { return vfprintf(stderr, format, values); }
int shim_fprintf(void *file, const char *format) { return fputs(format, stderr); }
int shim_fflush(void *file) { return 0; }
int shim___android_log_vprint(int priority, const char *tag, const char *format, va_list values) {
  return vfprintf(stderr, format, values);
}
int shim___android_log_print(int priority, const char *tag, const char *format) { return fputs(format, stderr); }
int shim___android_log_write(int priority, const char *tag, const char *text) { return fputs(text, stderr); }
void shim_android_set_abort_message(const char *text) { fputs(text, stderr); }
