# Follows find_package(Torch). Whatever links PyTorch then runs its kernels on PyTorch's devices and
# streams. Written by cuport; yours to keep and change (MIT-0).

include("${CMAKE_CURRENT_LIST_DIR}/sycl.cmake")
if(NOT TARGET torch)
  return()
endif()
if(Torch_VERSION VERSION_LESS 2.7)
  message(FATAL_ERROR "A migrated extension needs PyTorch 2.7 or later, and this is ${Torch_VERSION}.")
endif()

if(NOT TARGET cuport_torch)
  add_library(cuport_torch OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/torch/runtime.cpp")
  # conda's PyTorch names some of its folders only through its targets.
  get_property(cuport_c10_folders TARGET c10 PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(cuport_torch SYSTEM PRIVATE ${TORCH_INCLUDE_DIRS} ${cuport_c10_folders})
  set_property(TARGET cuport_torch PROPERTY POSITION_INDEPENDENT_CODE ON)
  cuport_target(cuport_torch)
endif()
set_property(TARGET torch APPEND PROPERTY INTERFACE_SOURCES "$<TARGET_OBJECTS:cuport_torch>")
set_property(TARGET torch APPEND PROPERTY INTERFACE_LINK_LIBRARIES cuport_torch)
