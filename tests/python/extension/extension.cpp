#include <Python.h>

#include <kprof/range.hpp>

namespace {

PyObject* call_in_range(PyObject* /*module*/, PyObject* callable) {
  KPROF_RANGE("native");
  return PyObject_CallNoArgs(callable);
}

PyMethodDef methods[] = {{"call_in_range", call_in_range, METH_O, nullptr}, {}};
PyModuleDef definition{PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods};

}  // namespace

PyMODINIT_FUNC PyInit_extension() { return PyModule_Create(&definition); }
