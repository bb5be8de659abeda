// Clang 14's CUDA wrapper includes this header, which CUDA 12 removed. Only clang-tidy sees this folder.
