# Nearly all of its time is inside CUPTI's scheduler, so it stands apart from the unit tests, which also run under
# the sanitizers and on other releases of CUPTI.
add_executable(every_chip every_chip_test.cpp)
target_link_libraries(every_chip PRIVATE kprof::kprof kprof_test_main)
add_test(NAME every_chip COMMAND every_chip)
set_tests_properties(every_chip PROPERTIES LABELS versions COST 60)
