#pragma once

constexpr int block = 128, counters = 8;

// One step of heat along a rod. It counts the cells that are warmer than `limit`.
void step(const float* from, float* to, int n, float limit, int* warm);
