# Takes nvcc's options, and C and C++ files in one command.
@PREFIX@_NVCC = bash $(cuport_quoted_root)/cuport/bin/nvcc --cxx $(@PREFIX@_CXX) -- --cc $(@PREFIX@_CC) --
# Goes before another compiler or linker, such as gfortran, which then handles migrated code too.
@PREFIX@_WITH = bash $(cuport_quoted_root)/cuport/bin/with-@target@ --cxx $(@PREFIX@_CXX) --
