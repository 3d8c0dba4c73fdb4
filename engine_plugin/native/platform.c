#define _GNU_SOURCE
#include "platform.h"

enum { MAX_PATH_LENGTH = 4096 };

#ifdef _WIN32
#include <windows.h>

void *find_runtime_entry(const char *utf8_path) {
  static const wchar_t file_name[] = L"onnxruntime.dll";
  wchar_t path[MAX_PATH_LENGTH + sizeof file_name];
  if (utf8_path) {
    if (!MultiByteToWideChar(CP_UTF8, 0, utf8_path, -1, path, MAX_PATH_LENGTH)) return NULL;
  } else { /* A bare name would find the older runtime in System32. */
    HMODULE own;
    DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    if (!GetModuleHandleExW(flags, file_name, &own)) return NULL;
    DWORD length = GetModuleFileNameW(own, path, MAX_PATH_LENGTH);
    while (length && path[length - 1] != L'\\' && path[length - 1] != L'/') length--;
    memcpy(path + length, file_name, sizeof file_name);
  }
  HMODULE library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  return library ? (void *)GetProcAddress(library, "OrtGetApiBase") : NULL;
}

double get_cpu_time_s(void) {
  LARGE_INTEGER count, frequency;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&frequency);
  return (double)count.QuadPart / frequency.QuadPart;
}

#else
#ifndef __ANDROID__
#include <dlfcn.h>
#include <time.h>
#endif

void *find_runtime_entry(const char *utf8_path) {
  char path[MAX_PATH_LENGTH] = "libonnxruntime.so";
#ifndef __ANDROID__ /* Android's loader finds a bare name in the APK. */
  Dl_info own;
  const char *slash = dladdr((void *)find_runtime_entry, &own) ? strrchr(own.dli_fname, '/') : NULL;
  if (slash) snprintf(path, sizeof path, "%.*s/libonnxruntime.so", (int)(slash - own.dli_fname), own.dli_fname);
#endif
  void *library = dlopen(utf8_path ? utf8_path : path, RTLD_NOW);
  return library ? dlsym(library, "OrtGetApiBase") : NULL;
}

double get_cpu_time_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
#endif
