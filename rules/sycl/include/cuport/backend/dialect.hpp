// What nvcc only warns of, and clang would refuse.
#pragma once

#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
