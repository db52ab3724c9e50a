// First line.

void fill(int* x) {
  x[0] = 1;
}

// Middle.

int count() { return modern(); }

// Last line.
