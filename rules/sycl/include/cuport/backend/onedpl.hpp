// oneDPL, with its SYCL back end alone. It is slow to compile, so few headers include this one.
#pragma once

#include <cuport/base.hpp>

#ifndef ONEDPL_USE_TBB_BACKEND
#define ONEDPL_USE_TBB_BACKEND 0
#endif
#ifndef ONEDPL_USE_OPENMP_BACKEND
#define ONEDPL_USE_OPENMP_BACKEND 0
#endif
#ifndef ONEDPL_USE_PREDEFINED_POLICIES
#define ONEDPL_USE_PREDEFINED_POLICIES 0
#endif

#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
#include <oneapi/dpl/numeric>

namespace cuport {
namespace onedpl = oneapi::dpl;
}
