# Read by CTest: one test for each case of ${scenarios}, on the simulator that its tags ask for.
execute_process(COMMAND ${simulator} -- ${scenarios} --list-test-cases --no-skip
  OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  add_test(scenarios_can_be_listed ${simulator} -- ${scenarios} --list-test-cases)
  return()
endif()

string(REPLACE ";" "?" listing "${listing}")
string(REGEX MATCHALL "[^\n]+" names "${listing}")
list(FILTER names EXCLUDE REGEX "^(\\[doctest\\]|=====)")
foreach(name IN LISTS names)
  set(options "")
  foreach(tag device fault)
    if(name MATCHES "\\[${tag}=([^]]+)\\]")
      string(REPLACE "+" "," value "${CMAKE_MATCH_1}")
      list(APPEND options --${tag} ${value})
    endif()
  endforeach()
  set(skipped FALSE)
  if(name MATCHES "\\[playback=([^]]+)\\]")
    list(APPEND options --playback "$ENV{KPROF_CORPUS}/${CMAKE_MATCH_1}")
    if(NOT DEFINED ENV{KPROF_CORPUS} AND NOT DEFINED ENV{CI})
      set(skipped TRUE)
    endif()
  endif()
  string(REPLACE "," "?" pattern "${name}")
  add_test("scenario: ${name}" ${simulator} ${options} -- ${scenarios} "--test-case=${pattern}")
  set_tests_properties("scenario: ${name}" PROPERTIES
    DISABLED ${skipped} TIMEOUT 300 LABELS scenario FAIL_REGULAR_EXPRESSION "test cases: +0 ")

  # A case that asks for no fault also runs on CUPTI 12, which most installations of PyTorch load.
  if(NOT name MATCHES "\\[(fault|playback)=|ten thousand")
    add_test("on CUPTI 12: ${name}" ${simulator} ${options} --fault cupti_12 -- ${scenarios} "--test-case=${pattern}")
    set_tests_properties("on CUPTI 12: ${name}" PROPERTIES
      TIMEOUT 300 LABELS cupti_12 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endif()
endforeach()
