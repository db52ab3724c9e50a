# The SYCL compiler and its flags, for the Makefiles of this project. Written by cuport; yours to
# keep and change (MIT-0). Set these on make's command line or in the environment:
#
#   CUPORT_TARGETS      a comma list of cpu, intel, nvidia and amd (default: all that this machine has)
#   CUPORT_NVIDIA_ARCH  default: that of this machine's card, or @nvidia_arch@. Later cards run the program too.
#   CUPORT_AMD_ARCH     default: that of this machine's card, or @amd_arch@
#   CUPORT_INTEL_ARCH   a comma list such as pvc,bmg_g21, to compile for ahead of time; needs ocloc
#   CUPORT_CXX          icpx, the open-source clang++, or acpp; a launcher such as sccache may come first
#   CUPORT_LAUNCHER     a launcher by itself
#   CUPORT_FLAGS        more flags, such as --cuda-path=DIR
#
# Including it does not change what plain `make` builds.

# A bare `export` hands variables down to sub-makes, where they do not count.
ifneq ($(origin cuport_root),file)

# @root@
# Finds the support headers. It comes last, so that a program called `random` does not hide <random>.
SYCL_INCLUDE := -idirafter $(cuport_quoted_root)

CUPORT_CXX ?= icpx
cuport_compiler := $(realpath $(shell command -v $(lastword $(CUPORT_CXX))))
CUPORT_PREFIX := $(if $(cuport_compiler),$(abspath $(dir $(cuport_compiler))..),/usr)

# Asking starts the GPUs' drivers, so sub-makes are handed the answer.
ifeq ($(origin CUPORT_GPUS),undefined)
export CUPORT_GPUS := $(shell sh $(cuport_quoted_root)/cuport/gpus.sh '$(CUPORT_PREFIX)')
endif
cuport_nvidia_gpu := $(filter sm_%,$(CUPORT_GPUS))
cuport_amd_gpu := $(filter gfx%,$(CUPORT_GPUS))

CUPORT_TARGETS ?= cpu,intel$(if $(cuport_nvidia_gpu),$(cuport_comma)nvidia)$(if $(cuport_amd_gpu),$(cuport_comma)amd)
CUPORT_AMD_ARCH ?= $(or $(cuport_amd_gpu),@amd_arch@)
# `make ARCH=sm_80`, whatever the variable is called, still chooses the card.
CUPORT_NVIDIA_ARCH ?= $(lastword @nvidia_arch@ $(cuport_nvidia_gpu) $(filter sm_%,$(subst =, ,$(MAKEOVERRIDES))))

# @flags@

cuport_targets = $(subst $(cuport_comma), ,$(CUPORT_TARGETS))
cuport_unknown = $(filter-out cpu intel nvidia amd,$(cuport_targets))
cuport_has = $(filter $1,$(cuport_targets))
# If AMD's comes first, the compiler hands its options to the SPIR-V compiler, which then fails.
cuport_triples = $(strip \
  $(if $(cuport_unknown),$(error CUPORT_TARGETS takes cpu, intel, nvidia and amd, not $(cuport_unknown))) \
  $(if $(call cuport_has,nvidia),nvidia_gpu_$(CUPORT_NVIDIA_ARCH)) \
  $(if $(call cuport_has,cpu intel),spir64) \
  $(if $(call cuport_has,intel),$(addprefix intel_gpu_,$(subst $(cuport_comma), ,$(CUPORT_INTEL_ARCH)))) \
  $(if $(call cuport_has,amd),amd_gpu_$(CUPORT_AMD_ARCH)))

# The compiler looks for CUDA's and ROCm's files in their usual places, but not beside itself.
cuport_cuda = $(if $(wildcard $(CUPORT_PREFIX)/nvvm/libdevice),--cuda-path=$(CUPORT_PREFIX))
cuport_rocm = $(addprefix --rocm-device-lib-path=,$(wildcard $(CUPORT_PREFIX)/lib/amdgcn/bitcode))
cuport_devices = -fsycl-targets=$(subst $(cuport_space),$(cuport_comma),$(or $(cuport_triples),spir64)) \
  $(if $(call cuport_has,nvidia),$(cuport_cuda) $(cuport_nvidia)) \
  $(if $(call cuport_has,amd),$(cuport_rocm) $(cuport_amd))

# A Makefile lists the libraries that it needs in SYCL_LIBRARIES.
# @libraries@
cuport_libraries = $(if $(SYCL_LIBRARIES),-idirafter $(CUPORT_PREFIX)/include -L$(CUPORT_PREFIX)/lib) \
  $(foreach name,$(SYCL_LIBRARIES),$(CUPORT_COMPILE_$(name)) $(CUPORT_LINK_$(name)))

# It sets SYCL_OPENMP if it links without -fopenmp, since the compiler has its own runtime.
cuport_libraries += $(if $(SYCL_OPENMP),-L$(CUPORT_PREFIX)/lib -liomp5)

cuport_sycl = -fsycl -std=c++20

# As under nvcc, device code is optimised without -O.
SYCL_FLAGS = $(strip $(cuport_sycl) -O2 $(cuport_device) $(cuport_compile) $(cuport_warnings) \
  $(cuport_devices) $(cuport_libraries) $(cuport_link) -Wl,-rpath,$(CUPORT_PREFIX)/lib) $(SYCL_INCLUDE) $(CUPORT_FLAGS)

SYCL_FAST_MATH = $(cuport_fast_math)

# Compiles and links C++.
SYCL_CXX = $(strip $(CUPORT_LAUNCHER) $(CUPORT_CXX)) $(SYCL_FLAGS)

# Compiles C, which -fsycl would take for C++. It lets pass what GCC only warns of.
SYCL_CC = $(strip $(CUPORT_LAUNCHER) $(CUPORT_CXX)) --driver-mode=gcc -ffp-model=precise \
  -Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=int-conversion \
  -Wno-error=incompatible-function-pointer-types -Wno-unused-command-line-argument $(SYCL_INCLUDE)

# AdaptiveCpp builds for the CPU alone, has no fast math for kernels only and no C.
ifeq ($(notdir $(lastword $(CUPORT_CXX))),acpp)
cuport_sycl = $(cuport_acpp)
cuport_device =
cuport_devices = $(if $(call cuport_has,nvidia amd),$(error With acpp, set CUPORT_TARGETS=cpu))
cuport_fast_math =
SYCL_CC = $(strip $(CUPORT_LAUNCHER) cc) $(SYCL_INCLUDE)
endif

# @driver@

# $(call SYCL_INSTEAD_OF,g++ -Wall) is that command with the SYCL compiler. An MPI wrapper stays.
cuport_mpi = $(foreach name,OMPI_CC OMPI_CXX MPICH_CC MPICH_CXX I_MPI_CC I_MPI_CXX,$(name)=$(lastword $(CUPORT_CXX)))
SYCL_INSTEAD_OF = $(if $(filter mpi%,$(notdir $(firstword $1))),env $(cuport_mpi) $(firstword $1) \
  $(SYCL_FLAGS),$(SYCL_CXX)) $(wordlist 2,$(words $1),$1)

cuport_built_for = $(CUPORT_TARGETS) $(CUPORT_NVIDIA_ARCH) $(CUPORT_AMD_ARCH) $(CUPORT_INTEL_ARCH)
# @rebuild@

endif

# Makefiles find their own folder at the end of this list.
MAKEFILE_LIST := $(filter-out %cuport/sycl.mk,$(MAKEFILE_LIST))
