add_library(scenario_kernels STATIC kernels.cu)
target_include_directories(scenario_kernels PUBLIC . ../simulator/include)
target_link_libraries(scenario_kernels PUBLIC kprof_nvidia_headers CUDA::cudart Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB cases CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER cases EXCLUDE REGEX "/kernels\\.cu$")
add_executable(scenarios ${cases})
target_link_libraries(scenarios PRIVATE scenario_kernels kprof::kprof kprof_test_main)
target_compile_definitions(scenarios PRIVATE KPROF_TEST_CUBINS="${PROJECT_BINARY_DIR}/tests/cubins")
add_dependencies(scenarios test_cubins)

kprof_unity_cuda(scenarios)

# CTest asks the binary for its cases, and runs each in a process of its own.
file(GENERATE OUTPUT cases.cmake CONTENT "
set(scenarios \"$<TARGET_FILE:scenarios>\")
set(simulator \"${PROJECT_BINARY_DIR}/sim/run\")
include(\"${CMAKE_CURRENT_SOURCE_DIR}/add_cases.cmake\")")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/cases.cmake)

# Whole programs, as bin/program_NAME, which test_*.py drive. One whose name starts with auto_ links kprof::auto,
# one whose name starts with unmarked_ links no kprof at all, and one that starts with benchmark_ links Google Benchmark.
find_package(benchmark QUIET)
file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp programs/*.cu)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  if(name MATCHES "^benchmark_" AND NOT TARGET benchmark::benchmark)
    continue()
  endif()
  add_executable(program_${name} ${source})
  target_link_libraries(program_${name} PRIVATE scenario_kernels kprof_warnings)
  if(NOT name MATCHES "^unmarked_")
    target_link_libraries(program_${name} PRIVATE kprof::kprof)
  endif()
  if(name MATCHES "^auto_")
    target_link_libraries(program_${name} PRIVATE kprof::auto)
  elseif(name MATCHES "^benchmark_")
    target_link_libraries(program_${name} PRIVATE benchmark::benchmark)
  endif()
endforeach()

add_library(nvtx_printer MODULE ../support/nvtx_printer.cpp)
target_link_libraries(nvtx_printer PRIVATE kprof_nvidia_headers kprof_warnings)
