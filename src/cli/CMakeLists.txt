# The command calls only the library's public functions, though `merge` and `show --table` also use the structs of model/.
# The library hides its text handling, so the command has a copy of that folder.
file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp ../base/text/*.cpp ../io/text_table.cpp)
list(FILTER cli_sources EXCLUDE REGEX "coded_error")  # Error::code is exported.
add_executable(kprof_cli ${cli_sources})
set_target_properties(kprof_cli PROPERTIES OUTPUT_NAME kprof CXX_VISIBILITY_PRESET hidden)
target_include_directories(kprof_cli PRIVATE ..)
target_link_libraries(kprof_cli PRIVATE kprof::kprof kprof_warnings CLI11::CLI11 nlohmann_json::nlohmann_json)

# The work is done in the library, and optimising CLI11 fully takes longer than compiling any folder of that.
if(NOT KPROF_SANITIZE)
  target_compile_options(kprof_cli PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
