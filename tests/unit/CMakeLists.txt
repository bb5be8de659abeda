# One binary a folder: unit_report, unit_select, ...
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(unit_${folder} ${sources})
    target_link_libraries(unit_${folder} PRIVATE kprof_internal kprof_test_main kprof_nvidia_headers)
    if(KPROF_SANITIZE)
      target_compile_definitions(unit_${folder} PRIVATE KPROF_SANITIZED)
    endif()
    add_test(NAME unit_${folder} COMMAND unit_${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(unit_${folder} PROPERTIES LABELS unit)
  endif()
endforeach()

target_compile_definitions(unit_source PRIVATE
  KPROF_TEST_CUBINS="${PROJECT_BINARY_DIR}/tests/cubins" KPROF_REAL_CUPTI="${KPROF_REAL_CUPTI}")
add_dependencies(unit_source test_cubins)
