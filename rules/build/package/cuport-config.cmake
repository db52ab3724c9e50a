# The support headers of cuport @version@. Link cuport::headers to find them.

get_filename_component(cuport_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
if(NOT TARGET cuport::headers)
  add_library(cuport::headers INTERFACE IMPORTED)
  set_target_properties(cuport::headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${cuport_INCLUDE_DIR}")
endif()
