# The HIP flags for the targets of this project. Written by cuport; yours to keep and change
# (MIT-0). Set these with -D or in the environment:
#
#   CUPORT_AMD_ARCH  a comma list of cards (default: gfx942)
#   CUPORT_FLAGS     more flags
#
# It uses CMake's HIP language. Where that does not find ROCm, as with Debian's packages, configure
# with CXX=hipcc.
#
# cuport_target(NAME [LIBRARY...]) builds a target with HIP, with its folder's HIP_FLAGS and
# HIP_FLAGS_<CONFIG>. The property HIP_SEPARABLE_COMPILATION lets its device code span files.

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "This project needs CMake 3.21 or later.")
endif()

function(cuport_setting name default help)
  if(DEFINED ENV{${name}})
    set(default "$ENV{${name}}")
  endif()
  set(${name} "${default}" CACHE STRING "${help}")
endfunction()

cuport_setting(CUPORT_AMD_ARCH gfx942 "A comma list of the AMD architectures to run on")
cuport_setting(CUPORT_FLAGS "" "More flags for the HIP compiler")

string(REPLACE "," ";" CMAKE_HIP_ARCHITECTURES "${CUPORT_AMD_ARCH}")
if(PROJECT_NAME AND NOT CMAKE_HIP_COMPILER_LOADED)
  enable_language(CXX)
  if(NOT CMAKE_CXX_COMPILER MATCHES "hipcc$")
    enable_language(HIP)
  endif()
endif()
include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

get_filename_component(cuport_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(CUPORT_ROOT "${cuport_root}" CACHE INTERNAL "")
set(CUPORT_INCLUDE "${cuport_root}" CACHE INTERNAL "")
set(HIP_FOUND TRUE CACHE INTERNAL "")
# The CUDA version whose behaviour the support headers follow.
set(CUPORT_RUNTIME_VERSION 13.0 CACHE INTERNAL "")
set(CUPORT_RUNTIME_VERSION_MAJOR 13 CACHE INTERNAL "")
set(CUPORT_RUNTIME_VERSION_MINOR 0 CACHE INTERNAL "")
# Where the project chose flags by CUDA's compiler, nvcc's are the ones that were migrated.
set(CUPORT_FORMER_COMPILER_ID NVIDIA CACHE INTERNAL "")
# What --use_fast_math did: device code alone is affected, and sums keep their order.
set(HIP_FAST_MATH "SHELL:@fast-math@" CACHE INTERNAL "")

function(cuport_target target)
  set_property(GLOBAL APPEND PROPERTY CUPORT_HIP_TARGETS ${target})
  set_property(TARGET ${target} APPEND PROPERTY CUPORT_LIBRARIES ${ARGN})
endfunction()

# The flags of the libraries that cuport_target may name.
macro(cuport_library_flags)
# @libraries@
endmacro()

# Has hipcc, as the C++ compiler, build what the target asks of the HIP language.
function(cuport_hip_as_cxx target folder)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources EXCLUDE REGEX "[$]<")
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    get_property(language SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE)
    if(source MATCHES "[.]hip$" OR language STREQUAL "HIP")
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE CXX)
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS -xhip)
    endif()
  endforeach()
  string(REPLACE "," ";" cards "${CUPORT_AMD_ARCH}")
  list(TRANSFORM cards PREPEND --offload-arch=)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:${cards}>")
  target_link_options(${target} PUBLIC "$<$<LINK_LANGUAGE:HIP>:${cards}>")
  foreach(kind COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    foreach(name ${kind} INTERFACE_${kind})
      get_property(value TARGET ${target} PROPERTY ${name})
      string(REPLACE "_LANGUAGE:HIP" "_LANGUAGE:CXX" value "${value}")
      set_property(TARGET ${target} PROPERTY ${name} "${value}")
    endforeach()
  endforeach()
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
endfunction()

# Runs when the whole project has been read, so that no later setting undoes these.
function(cuport_finish)
  get_property(targets GLOBAL PROPERTY CUPORT_HIP_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folder ${target} SOURCE_DIR)
    get_directory_property(CUPORT_PREFIX DIRECTORY "${folder}" DEFINITION CMAKE_HIP_COMPILER_ROCM_ROOT)
    get_directory_property(compiler DIRECTORY "${folder}" DEFINITION CMAKE_CXX_COMPILER)
    if(compiler MATCHES "hipcc$")
      get_filename_component(CUPORT_PREFIX "${compiler}/../.." ABSOLUTE)
    endif()
    cuport_library_flags()

    get_directory_property(config DIRECTORY "${folder}" DEFINITION CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" config)
    get_directory_property(own DIRECTORY "${folder}" DEFINITION HIP_FLAGS)
    get_directory_property(for_config DIRECTORY "${folder}" DEFINITION HIP_FLAGS_${config})
    string(REGEX REPLACE ";|SHELL:" " " own "${own} ${for_config} ${CUPORT_FLAGS}")
    # nvcc optimises device code in a build without a type, where CMake passes no -O.
    set(compile $<$<CONFIG:>:-O2> -fno-strict-aliasing -Wno-c++11-narrowing "SHELL:${own}")
    set(link_libraries "-L${CUPORT_PREFIX}/lib" -lamdhip64)
    get_property(libraries TARGET ${target} PROPERTY CUPORT_LIBRARIES)
    foreach(name IN LISTS libraries)
      list(APPEND compile ${CUPORT_COMPILE_${name}})
      list(APPEND link_libraries ${CUPORT_LINK_${name}})
    endforeach()

    get_target_property(options ${target} COMPILE_OPTIONS)
    get_target_property(separable ${target} HIP_SEPARABLE_COMPILATION)
    get_directory_property(all_separable DIRECTORY "${folder}" DEFINITION CMAKE_HIP_SEPARABLE_COMPILATION)
    if(separable OR all_separable OR "${own} ${options}" MATCHES "-fgpu-rdc")
      list(APPEND compile -fgpu-rdc)
      target_link_options(${target} PUBLIC "$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc;--hip-link>")
    endif()

    # C and C++ files include the runtime's headers too.
    target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:${compile}>"
      -D__HIP_PLATFORM_AMD__ "-idirafter${CUPORT_PREFIX}/include" "-idirafter${CUPORT_INCLUDE}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${link_libraries})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${link_libraries})
    foreach(language CXX HIP)
      get_target_property(standard ${target} ${language}_STANDARD)
      if(NOT standard MATCHES "^2")
        set_property(TARGET ${target} PROPERTY ${language}_STANDARD 17)
      endif()
    endforeach()
    if(compiler MATCHES "hipcc$")
      cuport_hip_as_cxx(${target} "${folder}")
    endif()
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cuport_finish)
