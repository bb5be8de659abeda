# A user's project. It gets kprof in the way that HOW names, from FROM.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C CXX)

# kprof's build folder lies in its source folder, as in a checkout, so that ccache recognises its objects.
if(HOW STREQUAL "find_package")
  find_package(kprof 0.1 REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)
elseif(HOW STREQUAL "add_subdirectory")
  add_subdirectory(${FROM} ${FROM}/build)
else()
  include(FetchContent)
  FetchContent_Declare(kprof GIT_REPOSITORY file://${FROM} GIT_TAG main
    SOURCE_DIR ${PROJECT_BINARY_DIR}/kprof BINARY_DIR ${PROJECT_BINARY_DIR}/kprof/build
    PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)
  FetchContent_MakeAvailable(kprof)
endif()

get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(CUDA IN_LIST languages OR TARGET kprof_test_main OR TARGET example_attention OR TARGET kprof_benchmarks)
  message(FATAL_ERROR "kprof brought its tests, examples or benchmarks into this project")
endif()

set(CMAKE_CUDA_ARCHITECTURES 75)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

add_executable(marked marked.cu)
target_link_libraries(marked PRIVATE kprof::kprof)

add_executable(plain_c plain.c)
target_link_libraries(plain_c PRIVATE kprof::kprof)

add_library(unmarked_object OBJECT unmarked.cu)
add_executable(unmarked $<TARGET_OBJECTS:unmarked_object>)
target_link_libraries(unmarked PRIVATE kprof::kprof kprof::auto)

# Here kprof::auto is only the private dependency of an archive.
add_library(unmarked_archive STATIC $<TARGET_OBJECTS:unmarked_object>)
target_link_libraries(unmarked_archive PRIVATE kprof::auto)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(unmarked_indirectly ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(unmarked_indirectly PRIVATE unmarked_archive)
