# The SYCL flags for the targets of this project. Written by cuport; yours to keep and change
# (MIT-0). Configure with `CXX=icpx cmake ...`, the open-source clang++ or acpp, and set these with
# -D or in the environment:
#
#   CUPORT_TARGETS      a comma list of cpu, intel, nvidia and amd (default: all that this machine has)
#   CUPORT_NVIDIA_ARCH  default: that of this machine's card, or @nvidia_arch@. Later cards run the program too.
#   CUPORT_AMD_ARCH     default: that of this machine's card, or @amd_arch@
#   CUPORT_INTEL_ARCH   a comma list such as pvc,bmg_g21, to compile for ahead of time; needs ocloc
#   CUPORT_FLAGS        more flags, such as --cuda-path=DIR
#
# Three properties of a folder list its sources, or whole folders of them: SYCL_SOURCES those with
# kernels, SYCL_CALLERS other C++ that needs the support headers, and SYCL_USES_<library> those that
# need a library. Whatever links one of them is linked as SYCL. cuport_target(NAME [LIBRARY...])
# builds all of a target's C++ as SYCL, with its folder's SYCL_FLAGS and SYCL_FLAGS_<CONFIG>.

if(PROJECT_NAME AND NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "This project needs CMake 3.19 or later.")
endif()
cmake_policy(VERSION 3.19)

# -D wins over the environment at first. Later, whichever has changed wins.
function(cuport_setting name help)
  set(value "$ENV{${name}}")
  if(NOT value STREQUAL "" AND DEFINED ${name}_SEEN AND NOT value STREQUAL "${${name}_SEEN}")
    unset(${name} CACHE)
  endif()
  if(NOT value STREQUAL "" OR NOT DEFINED ${name}_SEEN)
    set(${name}_SEEN "${value}" CACHE INTERNAL "")
  endif()
  set(${name} "${value}" CACHE STRING "${help}")
endfunction()

cuport_setting(CUPORT_TARGETS "A comma list of cpu, intel, nvidia and amd; empty for this machine's")
cuport_setting(CUPORT_NVIDIA_ARCH "The oldest NVIDIA architecture to run on; empty for this machine's")
cuport_setting(CUPORT_AMD_ARCH "The AMD architecture to run on; empty for this machine's")
cuport_setting(CUPORT_INTEL_ARCH "A comma list of Intel GPUs to compile for ahead of time")
cuport_setting(CUPORT_FLAGS "More flags for the SYCL compiler")

# @flags@

get_filename_component(cuport_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(CUPORT_ROOT "${cuport_root}" CACHE INTERNAL "")
set(CUPORT_INCLUDE "${cuport_root}" CACHE INTERNAL "")
set(SYCL_FOUND TRUE CACHE INTERNAL "")
# The CUDA version whose behaviour the support headers follow.
set(CUPORT_RUNTIME_VERSION 13.0 CACHE INTERNAL "")
set(CUPORT_RUNTIME_VERSION_MAJOR 13 CACHE INTERNAL "")
set(CUPORT_RUNTIME_VERSION_MINOR 0 CACHE INTERNAL "")
# Where the project chose flags by CUDA's compiler, nvcc's are the ones that were migrated.
set(CUPORT_FORMER_COMPILER_ID NVIDIA CACHE INTERNAL "")
set(SYCL_FAST_MATH "SHELL:${cuport_fast_math}" CACHE INTERNAL "")

# @language@

function(cuport_target target)
  set_property(GLOBAL APPEND PROPERTY CUPORT_SYCL_TARGETS ${target})
  set_property(TARGET ${target} APPEND PROPERTY CUPORT_LIBRARIES ${ARGN})
endfunction()

# The flags of the libraries that cuport_target may name.
macro(cuport_library_flags)
# @libraries@
endmacro()

# Gives the settings that were left empty the values for this machine.
macro(cuport_take_defaults)
  if(DEFINED ENV{CUPORT_GPUS})
    set(gpus "$ENV{CUPORT_GPUS}")
  elseif(NOT DEFINED gpus)
    execute_process(COMMAND sh "${CUPORT_ROOT}/cuport/gpus.sh" "${CUPORT_PREFIX}" OUTPUT_VARIABLE gpus)
  endif()
  set(present cpu,intel)
  set(nvidia_arch @nvidia_arch@)
  set(amd_arch @amd_arch@)
  if(gpus MATCHES "sm_[0-9a]+")
    string(APPEND present ,nvidia)
    set(nvidia_arch ${CMAKE_MATCH_0})
  endif()
  if(gpus MATCHES "gfx[0-9a-f]+")
    string(APPEND present ,amd)
    set(amd_arch ${CMAKE_MATCH_0})
  endif()
  if(NOT CUPORT_TARGETS)
    set(CUPORT_TARGETS ${present})
  endif()
  if(NOT CUPORT_NVIDIA_ARCH)
    set(CUPORT_NVIDIA_ARCH ${nvidia_arch})
  endif()
  if(NOT CUPORT_AMD_ARCH)
    set(CUPORT_AMD_ARCH ${amd_arch})
  endif()
endmacro()

# Sets `flags` to what both the compile and the link need.
function(cuport_device_flags)
  if(compiler MATCHES "/acpp$")
    if(CUPORT_TARGETS MATCHES "nvidia|amd")
      message(FATAL_ERROR "With acpp, set CUPORT_TARGETS=cpu")
    endif()
    set(flags "SHELL:${cuport_acpp} ${cuport_warnings}" PARENT_SCOPE)
    return()
  endif()
  string(REPLACE "," ";" targets "${CUPORT_TARGETS}")
  set(per_target)
  set(triples)
  set(amd)
  foreach(target IN LISTS targets)
    if(target STREQUAL "cpu")
      list(APPEND triples spir64)
    elseif(target STREQUAL "intel")
      string(REPLACE "," ";" cards "${CUPORT_INTEL_ARCH}")
      list(TRANSFORM cards PREPEND intel_gpu_)
      list(APPEND triples spir64 ${cards})
    elseif(target STREQUAL "nvidia")
      list(PREPEND triples nvidia_gpu_${CUPORT_NVIDIA_ARCH})
      list(APPEND per_target "SHELL:${cuport_nvidia}")
      # The compiler looks for CUDA's and ROCm's files in their usual places, but not beside itself.
      if(EXISTS "${CUPORT_PREFIX}/nvvm/libdevice")
        list(APPEND per_target "--cuda-path=${CUPORT_PREFIX}")
      endif()
    elseif(target STREQUAL "amd")
      set(amd amd_gpu_${CUPORT_AMD_ARCH})
      list(APPEND per_target "SHELL:${cuport_amd}")
      if(EXISTS "${CUPORT_PREFIX}/lib/amdgcn/bitcode")
        list(APPEND per_target "--rocm-device-lib-path=${CUPORT_PREFIX}/lib/amdgcn/bitcode")
      endif()
    else()
      message(FATAL_ERROR "CUPORT_TARGETS takes cpu, intel, nvidia and amd, not ${target}")
    endif()
  endforeach()
  # If AMD's comes first, the compiler hands its options to the SPIR-V compiler, which then fails.
  list(APPEND triples ${amd})
  list(REMOVE_DUPLICATES triples)
  list(JOIN triples "," triples)
  set(flags -fsycl -fsycl-targets=${triples} ${per_target} "SHELL:${cuport_device} ${cuport_warnings}"
      PARENT_SCOPE)
endfunction()

# Sets CUPORT_PREFIX to the folder that holds the compiler's `bin`, behind an MPI wrapper too.
function(cuport_find_prefix compiler)
  if(compiler MATCHES "/mpi[^/]*$")
    execute_process(COMMAND "${compiler}" --version OUTPUT_VARIABLE version)
    if(version MATCHES "InstalledDir: ([^\n]*/bin)")
      set(compiler "${CMAKE_MATCH_1}/icpx")
    endif()
  endif()
  get_filename_component(compiler "${compiler}" REALPATH)
  get_filename_component(prefix "${compiler}/../.." ABSOLUTE)
  set(CUPORT_PREFIX "${prefix}" PARENT_SCOPE)
endfunction()

# Runs when the whole project has been read, so that no later setting undoes these.
function(cuport_finish)
  unset(gpus)
  get_property(named_targets GLOBAL PROPERTY CUPORT_SYCL_TARGETS)
  set(sycl_targets)
  cuport_read_folders()
  # For Make, CMake lists only its own languages, and without any writes no file.
  if(CMAKE_EXPORT_COMPILE_COMMANDS AND CMAKE_CXX_COMPILER_LOADED AND CMAKE_GENERATOR MATCHES "Makefiles")
    file(TOUCH "${CMAKE_BINARY_DIR}/cuport_empty.cpp")
    add_library(cuport_empty OBJECT EXCLUDE_FROM_ALL "${CMAKE_BINARY_DIR}/cuport_empty.cpp")
  endif()
  # Object libraries come first, since others take in their objects.
  foreach(target IN LISTS all_targets)
    get_target_property(type ${target} TYPE)
    list(REMOVE_ITEM all_targets ${target})
    if(type STREQUAL "OBJECT_LIBRARY")
      list(PREPEND all_targets ${target})
    elseif(NOT type MATCHES "INTERFACE|UTILITY")
      list(APPEND all_targets ${target})
    endif()
  endforeach()
  foreach(target IN LISTS all_targets)
    # Other C++ is compiled as GCC did it. Left to itself, icpx reorders sums.
    target_compile_options(${target} BEFORE PRIVATE
      "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:SHELL:-ffp-model=precise ${cuport_warnings}>")
    cuport_sort_sources(${target})
    if(NOT (kernels OR callers OR objects OR target IN_LIST named_targets))
      continue()
    endif()
    list(APPEND sycl_targets ${target})
    set(libraries_of_${target} ${libraries})
    get_target_property(folder ${target} SOURCE_DIR)
    get_directory_property(compiler DIRECTORY "${folder}" DEFINITION CMAKE_CXX_COMPILER)
    get_directory_property(id DIRECTORY "${folder}" DEFINITION CMAKE_CXX_COMPILER_ID)
    if(NOT id MATCHES "^(IntelLLVM|Clang)$")
      # It may be a build for another back end, in which the callers call nothing.
      if(NOT kernels AND NOT target IN_LIST named_targets)
        continue()
      endif()
      message(FATAL_ERROR "${compiler} is no SYCL compiler. Configure a new folder with CXX=icpx.")
    endif()
    cuport_find_prefix("${compiler}")
    cuport_take_defaults()
    cuport_library_flags()
    cuport_device_flags()

    get_directory_property(config DIRECTORY "${folder}" DEFINITION CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" config)
    get_directory_property(own DIRECTORY "${folder}" DEFINITION SYCL_FLAGS)
    get_directory_property(for_config DIRECTORY "${folder}" DEFINITION SYCL_FLAGS_${config})
    string(REGEX REPLACE ";|SHELL:" " " own "${own} ${for_config}")
    set(compile ${flags} "SHELL:${cuport_compile}" "SHELL:${CUPORT_FLAGS}")
    set(link ${flags} "SHELL:${CUPORT_FLAGS}" "SHELL:${cuport_link}" "-Wl,-rpath,${CUPORT_PREFIX}/lib")
    set(link_libraries)
    foreach(name IN LISTS libraries)
      list(JOIN CUPORT_COMPILE_${name} " " library_flags)
      list(APPEND compile "-idirafter${CUPORT_PREFIX}/include" "SHELL:${library_flags}")
      list(APPEND link_libraries "-L${CUPORT_PREFIX}/lib" ${CUPORT_LINK_${name}})
    endforeach()
    get_target_property(options ${target} COMPILE_OPTIONS)
    get_directory_property(of_language DIRECTORY "${folder}" DEFINITION CMAKE_@PREFIX@_FLAGS)
    if("${own} ${options} ${of_language}" MATCHES "-[fq]openmp")
      list(APPEND link ${CMAKE_MATCH_0})
    endif()

    set(takes_own @PREFIX@)
    if(target IN_LIST named_targets)
      set(takes_own @PREFIX@,CXX)
    endif()
    target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:${takes_own}>:SHELL:${own}>")
    cuport_compile_sources(${target} "${compiler}")
    # Last in the search, so that a program called `random` does not hide <random>.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-idirafter${CUPORT_INCLUDE}>")
    string(REPLACE "," "$<COMMA>" link "${link}")
    target_link_options(${target} PUBLIC "$<BUILD_INTERFACE:$<$<LINK_LANGUAGE:CXX,@PREFIX@>:${link}>>")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${link_libraries})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${link_libraries})
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cuport_finish)
