# The SYCL flags for the targets of this project. Written by cuport; yours to keep and change
# (MIT-0). Configure with `CXX=icpx cmake ...`, or with the open-source clang++, and set these with
# -D or in the environment:
#
#   CUPORT_TARGETS      a comma list of cpu, intel, nvidia and amd (default: cpu,intel)
#   CUPORT_NVIDIA_ARCH  default: sm_90. Later cards run the program too.
#   CUPORT_AMD_ARCH     default: gfx942
#   CUPORT_FLAGS        more flags, such as --cuda-path=DIR
#
# cuport_target(NAME [LIBRARY...]) builds a target's C++ as SYCL, with its folder's SYCL_FLAGS and
# SYCL_FLAGS_<CONFIG>. Whatever links the target is linked as SYCL too.

if(PROJECT_NAME AND NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "This project needs CMake 3.19 or later.")
endif()
cmake_policy(VERSION 3.19)

function(cuport_setting name default help)
  if(DEFINED ENV{${name}})
    set(default "$ENV{${name}}")
  endif()
  set(${name} "${default}" CACHE STRING "${help}")
endfunction()

cuport_setting(CUPORT_TARGETS "cpu,intel" "A comma list of cpu, intel, nvidia and amd")
cuport_setting(CUPORT_NVIDIA_ARCH sm_90 "The oldest NVIDIA architecture to run on")
cuport_setting(CUPORT_AMD_ARCH gfx942 "The AMD architecture to run on")
cuport_setting(CUPORT_FLAGS "" "More flags for the SYCL compiler")

get_filename_component(cuport_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(CUPORT_ROOT "${cuport_root}" CACHE INTERNAL "")
set(SYCL_FOUND TRUE CACHE INTERNAL "")
# The CUDA version whose behaviour the support headers follow.
set(CUPORT_RUNTIME_VERSION 13.0 CACHE INTERNAL "")
set(CUPORT_RUNTIME_VERSION_MAJOR 13 CACHE INTERNAL "")
set(CUPORT_RUNTIME_VERSION_MINOR 0 CACHE INTERNAL "")
# Where the project chose flags by CUDA's compiler, nvcc's are the ones that were migrated.
set(CUPORT_FORMER_COMPILER_ID NVIDIA CACHE INTERNAL "")
# What --use_fast_math did: device code alone is affected, and sums keep their order.
set(SYCL_FAST_MATH "SHELL:-DCUPORT_FAST_MATH -fno-offload-fp32-prec-div -fno-offload-fp32-prec-sqrt \
-fgpu-flush-denormals-to-zero -Xarch_device -fapprox-func" CACHE INTERNAL "")

function(cuport_target target)
  set_property(GLOBAL APPEND PROPERTY CUPORT_SYCL_TARGETS ${target})
  set_property(TARGET ${target} APPEND PROPERTY CUPORT_LIBRARIES ${ARGN})
endfunction()

# The flags of the libraries that cuport_target may name.
macro(cuport_library_flags)
# @libraries@
endmacro()

# Sets `flags` to what both the compile and the link need.
function(cuport_device_flags)
  string(REPLACE "," ";" targets "${CUPORT_TARGETS}")
  set(per_target)
  set(triples)
  set(amd)
  foreach(target IN LISTS targets)
    if(target STREQUAL "cpu" OR target STREQUAL "intel")
      list(APPEND triples spir64)
    elseif(target STREQUAL "nvidia")
      list(PREPEND triples nvidia_gpu_${CUPORT_NVIDIA_ARCH})
      # Loops are unrolled about as far as nvcc does, and loads stay ahead of branches.
      foreach(option -unroll-threshold=2000 -unroll-partial-threshold=200 -disable-machine-sink)
        list(APPEND per_target "SHELL:-Xarch_nvptx64 -mllvm=${option}")
      endforeach()
      # The compiler looks for CUDA's and ROCm's files in their usual places, but not beside itself.
      if(EXISTS "${CUPORT_PREFIX}/nvvm/libdevice")
        list(APPEND per_target "--cuda-path=${CUPORT_PREFIX}")
      endif()
    elseif(target STREQUAL "amd")
      set(amd amd_gpu_${CUPORT_AMD_ARCH})
      # icpx would turn pairs of math calls into calls of a vector library that AMD's GPUs lack.
      list(APPEND per_target -fveclib=none)
      if(EXISTS "${CUPORT_PREFIX}/lib/amdgcn/bitcode")
        list(APPEND per_target "--rocm-device-lib-path=${CUPORT_PREFIX}/lib/amdgcn/bitcode")
      endif()
    else()
      message(FATAL_ERROR "CUPORT_TARGETS takes cpu, intel, nvidia and amd, not ${target}")
    endif()
  endforeach()
  # If AMD's comes first, the compiler hands its options to the SPIR-V compiler, which then fails.
  list(APPEND triples ${amd})
  if(NOT triples)
    set(triples spir64)
  endif()
  list(REMOVE_DUPLICATES triples)
  list(JOIN triples "," triples)
  # As under nvcc, division and square root are rounded correctly, and a grid may have 2^32 threads.
  set(flags -fsycl -fsycl-targets=${triples} ${per_target} -ffp-model=precise -foffload-fp32-prec-div
      -foffload-fp32-prec-sqrt -fno-sycl-id-queries-fit-in-int -Wno-unused-command-line-argument
      PARENT_SCOPE)
endfunction()

# Runs when the whole project has been read, so that no later setting undoes these.
function(cuport_finish)
  get_property(targets GLOBAL PROPERTY CUPORT_SYCL_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folder ${target} SOURCE_DIR)
    get_directory_property(compiler DIRECTORY "${folder}" DEFINITION CMAKE_CXX_COMPILER)
    get_directory_property(id DIRECTORY "${folder}" DEFINITION CMAKE_CXX_COMPILER_ID)
    if(NOT id MATCHES "^(IntelLLVM|Clang)$")
      message(FATAL_ERROR "${compiler} is no SYCL compiler. Configure a new folder with CXX=icpx.")
    endif()
    get_filename_component(compiler "${compiler}" REALPATH)
    get_filename_component(CUPORT_PREFIX "${compiler}/../.." ABSOLUTE)
    cuport_library_flags()
    cuport_device_flags()

    get_directory_property(config DIRECTORY "${folder}" DEFINITION CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" config)
    get_directory_property(own DIRECTORY "${folder}" DEFINITION SYCL_FLAGS)
    get_directory_property(for_config DIRECTORY "${folder}" DEFINITION SYCL_FLAGS_${config})
    string(REGEX REPLACE ";|SHELL:" " " own "${own} ${for_config} ${CUPORT_FLAGS}")
    # nvcc optimises device code in a build without a type, where CMake passes no -O.
    set(compile ${flags} $<$<CONFIG:>:-O2> -fno-strict-aliasing -Wno-c++11-narrowing
        "SHELL:-Xarch_host -fwrapv" "SHELL:${own}")
    # As under GCC, the system's math library comes first.
    set(link ${flags} "SHELL:${CUPORT_FLAGS}" "-Wl,-lm" "-Wl,-rpath,${CUPORT_PREFIX}/lib")
    set(link_libraries)
    get_property(libraries TARGET ${target} PROPERTY CUPORT_LIBRARIES)
    foreach(name IN LISTS libraries)
      list(JOIN CUPORT_COMPILE_${name} " " library_flags)
      list(APPEND compile "-idirafter${CUPORT_PREFIX}/include" "SHELL:${library_flags}")
      list(APPEND link_libraries "-L${CUPORT_PREFIX}/lib" ${CUPORT_LINK_${name}})
    endforeach()
    get_target_property(options ${target} COMPILE_OPTIONS)
    if("${own} ${options}" MATCHES "-[fq]openmp")
      list(APPEND link ${CMAKE_MATCH_0})
    endif()

    # Last in the search, so that a program called `random` does not hide <random>.
    target_compile_options(${target} BEFORE PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:${compile}>" "$<$<COMPILE_LANGUAGE:C,CXX>:-idirafter${CUPORT_ROOT}>")
    string(REPLACE "," "$<COMMA>" link "${link}")
    target_link_options(${target} PUBLIC "$<BUILD_INTERFACE:$<$<LINK_LANGUAGE:CXX>:${link}>>")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${link_libraries})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${link_libraries})
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
    get_target_property(standard ${target} CXX_STANDARD)
    if(NOT standard MATCHES "^2")
      set_property(TARGET ${target} PROPERTY CXX_STANDARD 20)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cuport_finish)
