// Sets a lambda apart that only the host's pass or only the device's compiles. The compiler numbers
// lambdas with the same parameters, and kernels' names must get the same numbers in both passes.
#pragma once

namespace cuport {

struct one_pass {};

} // namespace cuport
