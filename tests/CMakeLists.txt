# Only the library's speed matters, and optimising test code would triple the time it takes to build.
set(CMAKE_CXX_FLAGS_RELEASE -O1)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/simulator/CMakeLists.txt)
  add_subdirectory(simulator)
endif()
if(NOT KPROF_BUILD_TESTS)
  return()
endif()
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

if(KPROF_FUZZ AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/fuzz)
  add_subdirectory(fuzz)
endif()
foreach(folder unit scenario gpu package docs versions)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# Each pytest file is one test, named for its path and labelled with its folder.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "/.*" "" folder ${script})
  add_test(NAME ${script} COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider tests/${script}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${script} PROPERTIES ENVIRONMENT KPROF_BUILD=${PROJECT_BINARY_DIR} LABELS ${folder})
endforeach()
