cmake_minimum_required(VERSION 3.24)
project(kprof VERSION 0.1.0 LANGUAGES C CXX)

option(KPROF_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(Threads REQUIRED)
find_package(CUDAToolkit 12.6 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_library(KPROF_PCRE2 pcre2-8 REQUIRED)
find_library(KPROF_REAL_CUPTI cupti HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
get_filename_component(cupti_folder ${KPROF_REAL_CUPTI} DIRECTORY)

add_library(kprof_warnings INTERFACE)
target_compile_options(kprof_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${KPROF_WERROR}>:-Werror>>)
add_library(kprof_nvidia_headers INTERFACE)
target_include_directories(kprof_nvidia_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp capi/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli|auto)/")
add_library(kprof_objects OBJECT ${sources})
set_target_properties(kprof_objects PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(kprof_objects PUBLIC include src)
target_link_libraries(kprof_objects PRIVATE kprof_warnings kprof_nvidia_headers
  PUBLIC nlohmann_json::nlohmann_json ${KPROF_PCRE2} Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(src/nvidia/cupti_search.cpp PROPERTIES
  COMPILE_DEFINITIONS KPROF_BUILD_CUPTI_FOLDER="${cupti_folder}")

# The library with its internals visible, for unit tests and benchmarks.
add_library(kprof_internal STATIC)
target_link_libraries(kprof_internal PUBLIC kprof_objects)

add_library(kprof SHARED)
add_library(kprof::kprof ALIAS kprof)
target_link_libraries(kprof PRIVATE kprof_objects)
target_include_directories(kprof PUBLIC include)

enable_testing()
add_subdirectory(tests/unit)
foreach(folder src/cli tests/simulator tests/scenario tests/gpu examples benchmarks)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
