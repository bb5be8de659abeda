# kprof::auto starts a session from the environment when the program is loaded.
#
# Nothing refers to its constructor, so a linker would drop it from an archive or, with --as-needed, drop a
# shared library that held it. An object file is always linked, so that is what a user's link line gets.

add_library(kprof_auto_object OBJECT src/auto/constructor.c)
target_link_libraries(kprof_auto_object PRIVATE $<BUILD_INTERFACE:kprof_warnings>)
set_target_properties(kprof_auto_object PROPERTIES
  EXPORT_NAME auto_object INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)

add_library(kprof_auto_link INTERFACE)
add_library(kprof::auto ALIAS kprof_auto_link)
set_target_properties(kprof_auto_link PROPERTIES EXPORT_NAME auto)
target_link_libraries(kprof_auto_link INTERFACE kprof_auto_object kprof
  $<BUILD_INTERFACE:$<TARGET_OBJECTS:kprof_auto_object>>
  $<INSTALL_INTERFACE:$<TARGET_OBJECTS:kprof::auto_object>>)

# The same constructor for LD_PRELOAD.
add_library(kprof_auto SHARED $<TARGET_OBJECTS:kprof_auto_object>)
target_link_libraries(kprof_auto PRIVATE kprof)
set_target_properties(kprof_auto PROPERTIES LINKER_LANGUAGE CXX)
kprof_export_public_api_only(kprof_auto)
