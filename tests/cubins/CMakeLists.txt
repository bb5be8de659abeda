# lines.cu as cubins, in this folder of the build. It is ptxas that writes a line table, so most share one PTX file.
set(cubins "")
function(compile_for_tests output input)
  add_custom_command(OUTPUT ${output} COMMAND ${CMAKE_CUDA_COMPILER} ${ARGN} ${input} -o ${output}
    DEPENDS ${input} inlined.cuh VERBATIM)
  set(cubins ${cubins} ${output} PARENT_SCOPE)
endfunction()

set(source ${CMAKE_CURRENT_SOURCE_DIR}/lines.cu)
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/lines.ptx)
compile_for_tests(${ptx} ${source} -ptx -arch=compute_75 -lineinfo)
foreach(architecture sm_75 sm_90 sm_120)
  compile_for_tests(${architecture}.cubin ${ptx} -cubin -arch=${architecture} -lineinfo)
endforeach()
compile_for_tests(relocatable.cubin ${ptx} -cubin -arch=sm_90 -lineinfo -rdc=true)
compile_for_tests(linked.cubin ${CMAKE_CURRENT_BINARY_DIR}/relocatable.cubin -dlink -cubin -arch=sm_90)
compile_for_tests(debug.cubin ${source} -cubin -arch=sm_90 -G)
compile_for_tests(no_lines.cubin ${source} -cubin -arch=sm_90)
add_custom_target(test_cubins DEPENDS ${cubins})
