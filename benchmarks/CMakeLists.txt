# benchmarks/NAME.cpp or NAME.cu becomes the target bench_NAME and the program benchmarks/NAME in the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(kprof_benchmarks)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD OFF)
  target_include_directories(bench_${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/tests/simulator/include)
  if(name STREQUAL "nvtx")
    # NVTX calls the shared library, where a thread's state costs more to reach than in an executable.
    target_link_libraries(bench_${name} PRIVATE kprof::kprof)
  endif()
  target_link_libraries(bench_${name} PRIVATE kprof_internal kprof_nvidia_headers kprof_warnings benchmark::benchmark)
  add_dependencies(kprof_benchmarks bench_${name})
endforeach()

target_compile_definitions(bench_line_table PRIVATE KPROF_NVCC="${CMAKE_CUDA_COMPILER}"
  KPROF_CUBIN_SOURCES="${PROJECT_SOURCE_DIR}/tests/cubins" KPROF_REAL_CUPTI="${KPROF_REAL_CUPTI}")
