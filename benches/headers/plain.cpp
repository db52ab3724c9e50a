// The README's example, fixtures/engine/scale, in plain SYCL without the support headers.
#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

#define TILE 64

int main() {
  int n = 4 * TILE;
  std::vector<float> v(n);
  for (int i = 0; i < n; i++)
    v[i] = i;
  sycl::queue queue(sycl::property::queue::in_order{});
  float *x = sycl::malloc_device<float>(n, queue), k = 0.5f;
  queue.memcpy(x, v.data(), n * sizeof(float)).wait();
  queue.submit([&](sycl::handler& handler) {
    sycl::local_accessor<float> tile(TILE, handler);
    handler.parallel_for(sycl::nd_range<1>(n, TILE), [=](sycl::nd_item<1> item) {
      int i = item.get_global_id(0);
      tile[item.get_local_id(0)] = i < n ? x[i] : 0;
      sycl::group_barrier(item.get_group());
      if (i < n)
        x[i] = k * tile[TILE - 1 - item.get_local_id(0)];
    });
  });
  queue.wait_and_throw();
  queue.memcpy(v.data(), x, n * sizeof(float)).wait();
  printf("%g %g %g\n", v[0], v[TILE], v[n - 1]);
  sycl::free(x, queue);
}
