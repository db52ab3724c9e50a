// scale.cu in plain SYCL, without the support headers.
#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

int main() {
  std::vector<float> values(1024, 4);
  sycl::queue queue(sycl::property::queue::in_order{});
  float* x = sycl::malloc_device<float>(1024, queue);
  queue.memcpy(x, values.data(), 1024 * sizeof(float));
  queue.submit([&](sycl::handler& handler) {
    sycl::local_accessor<float> tile(64, handler);
    handler.parallel_for(sycl::nd_range<1>(1024, 64), [=](sycl::nd_item<1> item) {
      tile[item.get_local_id(0)] = sycl::sqrt(x[item.get_global_id(0)]);
      sycl::group_barrier(item.get_group());
      x[item.get_global_id(0)] = 3 * tile[63 - item.get_local_id(0)];
    });
  });
  queue.memcpy(values.data(), x, 1024 * sizeof(float)).wait();
  sycl::free(x, queue);
  printf("%g\n", values[0]);
}
