# Finds every dependency, and names all that are missing in one message. Nothing is downloaded.

set(missing "")
set(missing_debian "")
set(missing_conda "")
macro(kprof_require found what debian conda)
  if(NOT ${found})
    string(APPEND missing "\n   - ${what}")
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()

find_package(Threads REQUIRED)

find_package(CUDAToolkit 12.6 QUIET)
kprof_require(CUDAToolkit_FOUND
  "the CUDA Toolkit, 12.6 Update 2 or later (from NVIDIA or conda-forge; set CUDAToolkit_ROOT if it is installed)"
  "" "cuda-nvcc cuda-cudart-dev cuda-profiler-api")

# NVIDIA's installers put CUPTI in extras/ or beside the other libraries, depending on the version.
get_filename_component(toolkit "${CUDAToolkit_BIN_DIR}" DIRECTORY)
find_path(KPROF_CUPTI_INCLUDE_DIR cupti_range_profiler.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${toolkit}/extras/CUPTI/include)
find_library(KPROF_REAL_CUPTI cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${toolkit}/extras/CUPTI/lib64)
kprof_require(KPROF_CUPTI_INCLUDE_DIR
  "CUPTI's headers with the Range Profiler, new in CUDA 12.6 Update 2 (or set KPROF_CUPTI_INCLUDE_DIR)"
  "" cuda-cupti-dev)
kprof_require(KPROF_REAL_CUPTI "libcupti (or set KPROF_REAL_CUPTI)" "" cuda-cupti)

find_path(KPROF_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
kprof_require(KPROF_NVTX_INCLUDE_DIR "the toolkit's NVTX headers (or set KPROF_NVTX_INCLUDE_DIR)" "" cuda-nvtx-dev)

find_path(KPROF_PCRE2_INCLUDE_DIR pcre2.h)
find_library(KPROF_PCRE2 pcre2-8)
if(KPROF_PCRE2 AND KPROF_PCRE2_INCLUDE_DIR)
  set(pcre2_found ON)
endif()
kprof_require(pcre2_found PCRE2 libpcre2-dev pcre2)

if(KPROF_BUILD_CLI OR KPROF_BUILD_SIMULATOR OR KPROF_BUILD_TESTS OR KPROF_BUILD_BENCHMARKS)
  find_package(nlohmann_json 3.10 QUIET)
  kprof_require(nlohmann_json_FOUND "nlohmann/json 3.10 or later" nlohmann-json3-dev nlohmann_json)
endif()
if(KPROF_BUILD_CLI)
  find_package(CLI11 2.1 QUIET)
  kprof_require(CLI11_FOUND "CLI11 2.1 or later (or set KPROF_BUILD_CLI=OFF)" libcli11-dev cli11)
endif()
if(KPROF_BUILD_TESTS)
  find_package(doctest QUIET)
  kprof_require(doctest_FOUND "doctest (or set KPROF_BUILD_TESTS=OFF)" doctest-dev doctest)
  find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
  kprof_require(Python3_FOUND "Python 3.9 or later (or set KPROF_BUILD_TESTS=OFF)" python3 python)
endif()
if(KPROF_BUILD_BENCHMARKS)
  find_package(benchmark QUIET)
  kprof_require(benchmark_FOUND "Google Benchmark (or set KPROF_BUILD_BENCHMARKS=OFF)" libbenchmark-dev benchmark)
endif()

if(missing)
  set(advice "")
  if(missing_debian MATCHES "[^ ]")
    string(REGEX REPLACE " +" " " missing_debian "${missing_debian}")
    string(APPEND advice "\n Debian and Ubuntu:  apt-get install${missing_debian}")
  endif()
  string(APPEND advice "\n conda-forge:        conda install -c conda-forge${missing_conda}")
  message(FATAL_ERROR " kprof cannot be built, because these were not found:${missing}${advice}\n"
                      " In a checkout, ./dev build installs them.")
endif()

# Headers only: NVIDIA's libraries are opened at run time, never linked.
add_library(kprof_nvidia_headers INTERFACE)
target_include_directories(kprof_nvidia_headers SYSTEM INTERFACE
  ${KPROF_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS} ${KPROF_NVTX_INCLUDE_DIR})
