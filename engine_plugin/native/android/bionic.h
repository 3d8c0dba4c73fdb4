/* The part of Android's 64-bit C library that this library uses, so that it builds without the NDK.
 * scripts/build_native.py makes the linker's stub libraries from the declarations, by their trailing comments. */
#include <stddef.h>

enum { RTLD_NOW = 2, CLOCK_THREAD_CPUTIME_ID = 3 };
struct timespec {
  long tv_sec, tv_nsec;
};

void *calloc(size_t, size_t);                      /* libc.so */
void free(void *);                                 /* libc.so */
void *memcpy(void *, const void *, size_t);        /* libc.so */
void *memmove(void *, const void *, size_t);       /* libc.so */
void *memset(void *, int, size_t);                 /* libc.so */
int memcmp(const void *, const void *, size_t);    /* libc.so */
size_t strlen(const char *);                       /* libc.so */
int strcmp(const char *, const char *);            /* libc.so */
int strncmp(const char *, const char *, size_t);   /* libc.so */
char *strstr(const char *, const char *);          /* libc.so */
int snprintf(char *, size_t, const char *, ...);   /* libc.so */
int clock_gettime(int, struct timespec *);         /* libc.so */
double log(double);                                /* libm.so */
double sqrt(double);                               /* libm.so */
float rintf(float);                                /* libm.so */
void *dlopen(const char *, int);                   /* libdl.so */
void *dlsym(void *, const char *);                 /* libdl.so */
