set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# Linked against NVIDIA's runtime, as a user's program is. `run` puts the simulator's in its place.
file(GLOB sources CONFIGURE_DEPENDS client.cpp *_test.cpp *_test.cu)
add_executable(simulator_tests ${sources})
target_link_libraries(simulator_tests PRIVATE kprof_test_main kprof_nvidia_headers Threads::Threads
  kprof_simulator_control kprof_simulator_cuda kprof_simulator_cupti kprof_simulator_checkpoint)
target_compile_definitions(simulator_tests PRIVATE SIMULATED_NVPERF="$<TARGET_FILE:kprof_simulator_nvperf>")
add_dependencies(simulator_tests kprof_simulator)
kprof_add_simulator_test(NAME simulator COMMAND simulator_tests)

add_executable(three_inits three_inits.cpp)
target_link_libraries(three_inits PRIVATE kprof_warnings kprof_nvidia_headers kprof_simulator_cuda)
add_test(NAME simulator_variables
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/variables_test.sh ${sim_output}/run $<TARGET_FILE:three_inits> three_inits)
