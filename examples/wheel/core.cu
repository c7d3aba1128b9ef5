#include <Python.h>
#include <nvjpeg.h>

__global__ void invert(unsigned char* pixels) {
  pixels[threadIdx.x] ^= 0xff;
}

static PyObject* nvjpeg_major(PyObject*, PyObject*) {
  int major = 0;
  nvjpegGetProperty(MAJOR_VERSION, &major);
  return PyLong_FromLong(major);
}

static PyMethodDef methods[] = {{"nvjpeg_major", nvjpeg_major, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", nullptr, 0, methods};

PyMODINIT_FUNC PyInit__core() {
  return PyModule_Create(&definition);
}
