#pragma once

// Writes 0, FROM_NVCC, 2 * FROM_NVCC and so on, and gives back the last of them.
int fill_ramp(int* out, int n);
