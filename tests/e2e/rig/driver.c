// Stands in for NVML and for libcuda. DRIVER is the version; GPU is a name and CAPABILITY its number, such as 86.
// NVML_STATUS and CUDA_STATUS are what starting each returns.
#include <stdio.h>
#include <stdlib.h>

static int number(const char* name) {
  const char* text = getenv(name);
  return text ? atoi(text) : 0;
}

static int copy(const char* name, char* text, size_t room) {
  const char* value = getenv(name);
  return !value || snprintf(text, room, "%s", value) < 0;
}

int nvmlInit_v2(void) {
  puts("a banner on stdout, as NVIDIA's stub prints");
  return number("NVML_STATUS");
}
int nvmlSystemGetDriverVersion(char* text, unsigned room) {
  return copy("DRIVER", text, room);
}
int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  *version = number("CUDA_CEILING");
  return *version == 0;
}
int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = getenv("GPU") != NULL;
  return 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) {
  *device = NULL;
  return index != 0;
}
int nvmlDeviceGetName(void* device, char* text, unsigned room) {
  return device || copy("GPU", text, room);
}
int nvmlDeviceGetCudaComputeCapability(void* device, int* major, int* minor) {
  *major = number("CAPABILITY") / 10;
  *minor = number("CAPABILITY") % 10;
  return device != NULL;
}

int cuInit(unsigned flags) {
  return flags ? 1 : number("CUDA_STATUS");
}
int cuDriverGetVersion(int* version) {
  *version = number("CUDA_CEILING");
  return 0;
}
int cuDeviceGetCount(int* count) {
  *count = getenv("GPU") != NULL;
  return 0;
}
int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}
int cuDeviceGetName(char* text, int room, int device) {
  return device || copy("GPU", text, (size_t)room);
}
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == 75 ? number("CAPABILITY") / 10 : number("CAPABILITY") % 10;
  return device;
}
