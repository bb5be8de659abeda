# A Python extension, built against the kprof in the wheel.
cmake_minimum_required(VERSION 3.24)
project(extension LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(kprof REQUIRED)

Python_add_library(extension MODULE extension.cpp)
target_link_libraries(extension PRIVATE kprof::kprof)
