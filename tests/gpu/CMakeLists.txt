# What only a GPU can settle. CTest runs none of it directly: `pack` puts it into the kit, which test_kit.py
# rehearses on the simulator. See docs/assumptions.md.

add_library(gpu_kernels STATIC kernels.cu)
target_include_directories(gpu_kernels PUBLIC .)
target_link_libraries(gpu_kernels PUBLIC scenario_kernels PRIVATE kprof_warnings)

# On the public API and the library as it is shipped.
file(GLOB checks CONFIGURE_DEPENDS checks/*.cpp)
add_executable(gpu_checks ${checks})
target_link_libraries(gpu_checks PRIVATE gpu_kernels kprof::kprof kprof_test_main)

# On CUPTI itself, with kprof's loader and no session.
file(GLOB experiments CONFIGURE_DEPENDS cupti/*.cpp)
add_executable(gpu_cupti ${experiments})
target_link_libraries(gpu_cupti PRIVATE gpu_kernels kprof_internal kprof_test_main)

# It does not link kprof, so that Nsight Compute can profile the very same program.
add_executable(gpu_workload workload.cpp)
target_link_libraries(gpu_workload PRIVATE gpu_kernels kprof_warnings)
