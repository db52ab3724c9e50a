# The HIP compiler and its flags, for the Makefiles of this project. Written by cuport; yours to
# keep and change (MIT-0). Set these on make's command line or in the environment:
#
#   CUPORT_AMD_ARCH  a comma list of cards (default: gfx942)
#   CUPORT_CXX       default: hipcc; a launcher such as sccache may come first
#   CUPORT_LAUNCHER  a launcher by itself
#   CUPORT_FLAGS     more flags
#
# Including it does not change what plain `make` builds.

# A bare `export` hands variables down to sub-makes, where they do not count.
ifneq ($(origin cuport_root),file)

# @root@
# Finds the support headers. It comes last, so that a program called `random` does not hide <random>.
HIP_INCLUDE := -idirafter $(cuport_quoted_root)

CUPORT_CXX ?= hipcc
CUPORT_AMD_ARCH ?= gfx942
# hipcc would call nvcc wherever it finds one.
export HIP_PLATFORM ?= amd

cuport_compiler := $(realpath $(shell command -v $(lastword $(CUPORT_CXX))))
CUPORT_PREFIX := $(if $(cuport_compiler),$(abspath $(dir $(cuport_compiler))..),/opt/rocm)

# A Makefile lists the libraries that it needs in HIP_LIBRARIES.
# @libraries@
cuport_libraries = $(foreach name,$(HIP_LIBRARIES),$(CUPORT_COMPILE_$(name)) $(CUPORT_LINK_$(name)))

# As under nvcc, device code is optimised without -O, types may be punned, and narrowing in braces is no error.
HIP_FLAGS = $(strip -std=c++17 -O2 -fno-strict-aliasing -Wno-c++11-narrowing -Wno-unused-command-line-argument \
  $(addprefix --offload-arch=,$(subst $(cuport_comma), ,$(CUPORT_AMD_ARCH))) \
  $(HIP_RELOCATABLE) $(cuport_libraries)) $(HIP_INCLUDE) $(CUPORT_FLAGS)

# What --use_fast_math did: device code alone is affected, and sums keep their order.
HIP_FAST_MATH = @fast-math@

# Compiles and links C++ and HIP. A Makefile with device code across files sets HIP_RELOCATABLE.
HIP_CXX = $(strip $(CUPORT_LAUNCHER) $(CUPORT_CXX)) $(HIP_FLAGS)

# Compiles C.
HIP_CC = $(strip $(CUPORT_LAUNCHER) cc) -D__HIP_PLATFORM_AMD__ -idirafter $(CUPORT_PREFIX)/include $(HIP_INCLUDE)

# @driver@

# $(call HIP_INSTEAD_OF,g++ -Wall) is that command with the HIP compiler. An MPI wrapper stays.
cuport_mpi = $(foreach name,OMPI_CC OMPI_CXX MPICH_CC MPICH_CXX I_MPI_CC I_MPI_CXX,$(name)=$(lastword $(CUPORT_CXX)))
HIP_INSTEAD_OF = $(if $(filter mpi%,$(notdir $(firstword $1))),env $(cuport_mpi) $(firstword $1) \
  $(HIP_FLAGS),$(HIP_CXX)) $(wordlist 2,$(words $1),$1)

cuport_built_for = $(CUPORT_AMD_ARCH)
# @rebuild@

endif

# Makefiles find their own folder at the end of this list.
MAKEFILE_LIST := $(filter-out %cuport/hip.mk,$(MAKEFILE_LIST))
