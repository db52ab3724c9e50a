// Launches as migrated code makes them. Prints the arguments that reach the stand-in driver.
#include <cuport/dynamic_local.hpp>
#include <cuport/kernel.hpp>
#include <cuport/unaliased.hpp>

#include <dlfcn.h>
#include <future>

struct table {
  int count, entries[60];
};

void plain(int number, int* out) { *out = number; }

void restricted(int number, const table t, const int* __restrict__ in, int* __restrict__ out) {
  for (int i = 0; i < t.count; ++i)
    out[i] = in[i] * t.entries[i] + number;
}

int main() {
  cuport::synchronize();
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  auto& on_launch = *(void (**)(void**))dlsym(driver, "stand_in_on_launch");
  int *in = (int*)0xa0, *out = (int*)0xb0;

  // The table comes first among the packed arguments, and `number` follows it.
  static auto number = [](void** at) { return *(int*)((table*)at[0] + 1); };
  on_launch = [](void** at) { printf("%d,%p,%p ", number(at), *(void**)at[1], *(void**)at[2]); };
  for (int i = 1; i <= 3; ++i)
    cuport::launch<restricted, cuport::unaliased>({i, 32}, i, table(), in + i, out);
  on_launch = [](void** at) { printf("%d,%p,%p ", number(at), *(void**)at[2], *(void**)at[3]); };
  cuport::launch<restricted, cuport::unaliased>({1, 32, 100}, 4, table(), in, out);

  // A launch that was repeated before must still wait for a host task, however that was submitted.
  on_launch = [](void** at) { printf("%d ", *(int*)at[0]); };
  sycl::queue& kept = cuport::queue();
  for (int i = 5; i <= 7; ++i)
    cuport::launch<plain>({1, 32}, i, out);
  std::promise<void> launched;
  kept.submit([&](sycl::handler& handler) {
    handler.host_task([&] { launched.get_future().wait(), printf("task "); });
  });
  for (int i = 8; i <= 9; ++i)
    cuport::launch<plain>({1, 32}, i, out);
  launched.set_value();
  cuport::synchronize();

  // SYCL must not take a queue for idle, when all its work since a wait has gone past it.
  auto repeat_then = [&](auto ask) {
    cuport::launch<plain>({1, 32}, 0, out), cuport::synchronize();
    cuport::launch<plain>({2, 32}, 0, out), ask();
  };
  repeat_then([&] { kept.ext_oneapi_empty(); });
  repeat_then([&] { kept.ext_oneapi_submit_barrier(); });
  repeat_then([&] { kept.submit([](sycl::handler& h) { h.host_task([] {}); }).wait(); });
  repeat_then([] {});
  cuport::launch<plain>({1, 1024}, 13, out); // too many threads
  printf("status=%d", cuport::get_last_error());
  return cuport::synchronize();
}
