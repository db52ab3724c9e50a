// First line.

void fill(int* x) {
  x[0] = 1;
}

// Mine.

int count() { return modern(); }

// Last line.
