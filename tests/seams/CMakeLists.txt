# Parts of the library that need a GPU, used from inside, on the simulator.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(seams ${sources})
target_link_libraries(seams PRIVATE kprof_internal scenario_kernels kprof_test_main)
add_test(NAME seams COMMAND ${PROJECT_BINARY_DIR}/sim/run -- $<TARGET_FILE:seams>)
set_tests_properties(seams PROPERTIES LABELS seams)
