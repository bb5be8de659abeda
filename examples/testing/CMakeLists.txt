# Builds inside kprof's tree, or on its own against an installed kprof: cmake -S examples/testing -B build
if(NOT TARGET kprof::kprof)
  cmake_minimum_required(VERSION 3.24)
  project(kprof_testing_examples LANGUAGES CXX CUDA)
  find_package(kprof REQUIRED)
  enable_testing()
  set(on_its_own ON)
endif()

find_package(doctest QUIET)
find_package(GTest QUIET)
find_package(benchmark QUIET)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The arguments after `framework` pick the tests that pass. Inside kprof's tree, tests/examples/ runs the
# programs instead, on the simulator.
function(add_example name framework)
  if(NOT TARGET ${framework})
    message(STATUS "The example ${name} is left out: ${framework} was not found")
    return()
  endif()
  add_executable(example_${name} ${name}.cu)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD OFF)
  target_compile_features(example_${name} PRIVATE cuda_std_17)
  target_link_libraries(example_${name} PRIVATE kprof::kprof ${framework})
  if(on_its_own)
    add_test(NAME ${name} COMMAND example_${name} ${ARGN})
  endif()
endfunction()

add_example(transpose_doctest doctest::doctest --test-case=padded*)
add_example(transpose_gtest GTest::gtest_main --gtest_filter=*.Padded)
add_example(transpose_sweep benchmark::benchmark)
