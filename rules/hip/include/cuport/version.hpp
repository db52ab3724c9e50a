// The CUDA release whose code paths are taken, for programs that test it in #if. HIP's calls have
// the shapes of CUDA 12's, and its own version counts differently.
#pragma once

#define CUPORT_COMPILER_MAJOR 12
#define CUPORT_COMPILER_MINOR 0
#define CUPORT_RUNTIME_VERSION 12000
#define CUPORT_BLAS_VERSION 120000
