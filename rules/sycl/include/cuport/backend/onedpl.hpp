// oneDPL, with its SYCL back end alone. It is slow to compile, so few headers include this one.
#pragma once

#include <cuport/base.hpp>

#ifdef __ADAPTIVECPP__
#include CUPORT_BACKEND(sort.hpp)
#else

#ifndef ONEDPL_USE_TBB_BACKEND
#define ONEDPL_USE_TBB_BACKEND 0
#endif
#ifndef ONEDPL_USE_OPENMP_BACKEND
#define ONEDPL_USE_OPENMP_BACKEND 0
#endif
#ifndef ONEDPL_USE_PREDEFINED_POLICIES
#define ONEDPL_USE_PREDEFINED_POLICIES 0
#endif

// On the host oneDPL only submits kernels, and optimising that would be most of a file's compile
// time. The standard headers that it shares with the program come first, to stay optimised.
#include <algorithm>
#include <execution>
#include <numeric>
#include <ranges>

#ifndef __SYCL_DEVICE_ONLY__
#pragma clang optimize off
#endif
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
#include <oneapi/dpl/numeric>
#pragma clang optimize on

namespace cuport {
namespace onedpl = oneapi::dpl;
}

#endif
