# How all of kprof's own C and C++ is compiled. None of it reaches a parent project.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

# RUNPATH, unlike RPATH, yields to LD_LIBRARY_PATH, which is how the simulator takes the driver's place.
add_link_options($<HOST_LINK:LINKER:--enable-new-dtags>)

add_library(kprof_warnings INTERFACE)
target_compile_options(kprof_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${KPROF_WERROR}>:-Werror>>
  $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra $<$<BOOL:${KPROF_WERROR}>:-Werror=all-warnings>>)
target_compile_options(kprof_warnings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wthread-safety>)
if(NOT CMAKE_BUILD_TYPE STREQUAL "None")
  # When optimising, GCC reports the members of a std::variant's other alternatives.
  target_compile_options(kprof_warnings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
endif()
if(CMAKE_UNITY_BUILD)
  # GCC takes every file that a unity source includes for a header.
  target_compile_options(kprof_warnings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()

# What nvcc compiles is left uninstrumented: its host compiler need not be the one with the runtime.
if(KPROF_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${KPROF_SANITIZE};-fno-sanitize-recover=all>"
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-omit-frame-pointer;-g1>")
  add_link_options(-fsanitize=${KPROF_SANITIZE})
  add_compile_definitions(KPROF_CHECK_LOCK_ORDER)
endif()
if(KPROF_SANITIZE MATCHES "address|thread")
  add_library(kprof_sanitizer_dlopen OBJECT tests/support/sanitizer_dlopen.c)
  link_libraries($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<BUILD_INTERFACE:$<TARGET_OBJECTS:kprof_sanitizer_dlopen>>>)
endif()
