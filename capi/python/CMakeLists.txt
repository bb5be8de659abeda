# The Python package finds bin/, include/ and lib/ inside its own folder.

if(SKBUILD)
  # A wheel cannot hold the usual symbolic link, so `-lkprof` finds a linker script.
  file(GENERATE OUTPUT libkprof.so CONTENT "INPUT($<TARGET_SONAME_FILE_NAME:kprof>)\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/libkprof.so TYPE LIB)
  return()
endif()

# The same layout from links, so that PYTHONPATH=build/python needs no wheel.
set(package ${PROJECT_BINARY_DIR}/python/kprof)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS kprof/*.py kprof/py.typed)
foreach(original ${modules} ${PROJECT_BINARY_DIR}/bin ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/lib)
  get_filename_component(name ${original} NAME)
  file(CREATE_LINK ${original} ${package}/${name} SYMBOLIC)
endforeach()
