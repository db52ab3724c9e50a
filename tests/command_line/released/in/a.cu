// First line.

__global__ void fill(int* x) {
  x[0] = 1;
}

// Middle.

int count() { return legacy(); }

// Last line.
