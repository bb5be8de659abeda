# The toolkit's demangler spells kernel names as Nsight's tools do. Without it kprof uses the C++ runtime's.

find_library(KPROF_CUFILT libcufilt.a HINTS ${CUDAToolkit_LIBRARY_DIR}
  PATH_SUFFIXES targets/${CMAKE_SYSTEM_PROCESSOR}-linux/lib targets/sbsa-linux/lib)
if(KPROF_CUFILT)
  set_source_files_properties(src/symbols/demangle.cpp PROPERTIES COMPILE_DEFINITIONS KPROF_HAVE_CUFILT)
  list(APPEND KPROF_LINK_LIBRARIES ${KPROF_CUFILT})
else()
  message(STATUS "libcufilt.a was not found, so demangled names will be spelt as c++filt spells them. "
                 "conda-forge's cuda-cuxxfilt has it; set KPROF_CUFILT to its path.")
endif()
