# find_package(kprof) defines kprof::kprof and kprof::auto. It needs no other package.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(kprof_FOUND FALSE)
  set(kprof_NOT_FOUND_MESSAGE "kprof needs CMake 3.21 or later, to link the object file of kprof::auto")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/kprof-targets.cmake")
