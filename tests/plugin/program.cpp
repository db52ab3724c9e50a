// Drives the plug-in through the real SYCL runtime. Its argument names a scene, which prints what
// it sees. Kernels do not run, so a scene looks at the arguments that reach the driver.
#define SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL 1
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/backend/cuda.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <dlfcn.h>
#include <map>
#include <numeric>
#include <thread>

namespace xp = sycl::ext::oneapi::experimental;
using std::printf;

static xp::device_global<int> counter;

template <class F> F* from_driver(const char* name) {
  for (const char* library : {"libcuda.so.1", "libamdhip64.so.6"})
    if (void* open = dlopen(library, RTLD_LAZY | RTLD_NOLOAD))
      return reinterpret_cast<F*>(dlsym(open, name));
  return nullptr;
}

void on_launch(void (*look)(void**)) { *from_driver<decltype(look)>("stand_in_on_launch") = look; }

sycl::queue in_order(sycl::device device = sycl::device(sycl::gpu_selector_v)) {
  return sycl::queue(device, sycl::property::queue::in_order());
}

void store(sycl::queue& queue, int* to, int value, sycl::nd_range<1> range = {64, 32}) {
  xp::nd_launch<class store_kernel>(queue, range, [=](sycl::nd_item<1>) { *to = value + counter; });
}

void with_local(sycl::queue& queue, size_t chars, size_t doubles) {
  queue.submit([&](sycl::handler& handler) {
    sycl::local_accessor<char> a(chars, handler);
    sycl::local_accessor<double> b(doubles, handler);
    handler.parallel_for<class local_kernel>(
        sycl::nd_range<1>(32, 32),
        [a, b](sycl::nd_item<1> item) { b[item.get_local_id(0)] = a[item.get_local_id(0)]; });
  });
}

template <size_t Size> void with_bytes(sycl::queue& queue, char* to) {
  std::array<char, Size> bytes = {};
  bytes.back() = 77;
  queue.single_task([=] { *to = bytes[*to]; });
}

void device() {
  namespace info = sycl::info::device;
  sycl::device gpu(sycl::gpu_selector_v);
  printf("%s %s units=%u megahertz=%u local=%zu cache=%zu warp=%zu free=%zu bus=%u\n",
         gpu.get_info<info::name>().c_str(), gpu.get_info<info::version>().c_str(),
         gpu.get_info<info::max_compute_units>(), gpu.get_info<info::max_clock_frequency>(),
         gpu.get_info<info::local_mem_size>(), gpu.get_info<info::global_mem_cache_size>(),
         gpu.get_info<info::sub_group_sizes>().at(0),
         gpu.get_info<sycl::ext::intel::info::device::free_memory>(),
         gpu.get_info<sycl::ext::intel::info::device::memory_bus_width>());
  auto all = gpu.get_info<info::aspects>();
  {
    using enum sycl::aspect;
    for (auto one : {fp16, fp64, atomic64, usm_shared_allocations, ext_oneapi_limited_graph,
                     ext_oneapi_queue_profiling_tag, usm_system_allocations, ext_oneapi_graph})
      printf("%zu", std::count(all.begin(), all.end(), one));
  }
}

void memory() {
  sycl::queue queue = in_order();
  int on_stack;
  char* blocks[] = {sycl::malloc_host<char>(64, queue), sycl::malloc_device<char>(64, queue),
                    sycl::aligned_alloc_shared<char>(4096, 64, queue)};
  for (char* block : blocks)
    printf("%d", int(sycl::get_pointer_type(block + 63, queue.get_context())));
  printf("%d %zu ", int(sycl::get_pointer_type(&on_stack, queue.get_context())),
         size_t(blocks[2]) % 4096);

  char text[64] = {};
  queue.memset(blocks[1], '.', 40);
  queue.fill(blocks[1] + 1, std::array{'a', 'b', 'c'}, 5);
  queue.fill(blocks[1] + 16, std::array{'1', '2', '3', '4', '5', '6', '7', '8'}, 2);
  queue.ext_oneapi_memcpy2d(blocks[1] + 33, 3, "xy-zw", 3, 2, 2);
  queue.prefetch(blocks[2], 64);
  queue.mem_advise(blocks[2], 64, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY);
  queue.memcpy(text, blocks[1], 40).wait();
  printf("%s", text);
  for (char* block : blocks)
    sycl::free(block, queue);
}

void buffers() {
  std::vector<int> values(12);
  std::iota(values.begin(), values.end(), 0);
  {
    sycl::queue queue(sycl::gpu_selector_v);
    sycl::buffer<int, 2> grid(values.data(), {3, 4});
    int corner[] = {-1, -2, -3, -4};
    queue.submit([&](sycl::handler& handler) {
      handler.copy(corner, sycl::accessor(grid, handler, sycl::range(2, 2), sycl::id(1, 1),
                                          sycl::write_only));
    });
    on_launch([](void** arguments) { **static_cast<int**>(arguments[0]) = 99; });
    queue.submit([&](sycl::handler& handler) {
      handler.single_task([all = sycl::accessor(grid, handler)] { all[0][0] = 99; });
    });
    queue.wait();
  }
  for (int value : values)
    printf("%d ", value);
}

void launches() {
  sycl::queue queue = in_order();
  auto* cell = sycl::malloc_device<int>(1, queue);
  on_launch([](void** arguments) { printf("%d ", *static_cast<int*>(arguments[1])); });
  store(queue, cell, 5);
  std::thread([&] { store(queue, cell, 6); }).join();
  on_launch([](void** arguments) { printf("%d ", static_cast<char*>(arguments[1])[31999]); });
  with_bytes<32000>(queue, reinterpret_cast<char*>(cell));
  on_launch(nullptr);
  queue.parallel_for<class tall_kernel>(sycl::range<2>(131072, 1024), [=](auto) { *cell = 1; });
  xp::launch_config whole(sycl::nd_range<1>(640, 64), xp::properties{xp::use_root_sync});
  xp::nd_launch<class whole_kernel>(queue, whole, [=](sycl::nd_item<1>) { *cell = 2; });
  int back = 0, seven = 7;
  queue.memcpy(counter, &seven);
  queue.memcpy(&back, counter).wait();
  printf("%d", back);
}

void local() {
  sycl::queue queue = in_order();
  // An accessor is four arguments, since this is built with -fno-sycl-dead-args-optimization.
  on_launch([](void** arguments) {
    printf("%u+%u ", *static_cast<unsigned*>(arguments[0]), *static_cast<unsigned*>(arguments[4]));
  });
  with_local(queue, 3, 5);
  with_local(queue, 9, 7001);
  with_local(queue, 1, 30000);
}

void order() {
  sycl::queue first = in_order();
  sycl::queue second(first.get_device(), {sycl::property::queue::enable_profiling(),
                                          sycl::ext::oneapi::property::queue::priority_high()});
  auto* cell = sycl::malloc_device<int>(1, first);
  using namespace sycl::info::event_profiling;
  sycl::event timed = second.single_task(first.memset(cell, 0, 4), [=] { *cell = 1; });
  printf("%zu ",
         timed.get_profiling_info<command_end>() - timed.get_profiling_info<command_start>());
  sycl::event before = xp::submit_profiling_tag(first);
  for (int i = 0; i < 3000; ++i)
    store(first, cell, i);
  sycl::event after = xp::submit_profiling_tag(first);
  auto end = after.get_profiling_info<command_end>();
  printf("%zu", end - before.get_profiling_info<command_end>());
}

void graph() {
  sycl::queue queue = in_order();
  auto* cells = sycl::malloc_shared<int>(2, queue);
  cells[0] = cells[1] = 0;
  on_launch([](void** arguments) { printf("%d ", *static_cast<int*>(arguments[1])); });
  xp::command_graph recorded(queue);
  recorded.begin_recording(queue);
  queue.fill(cells, 8, 1);
  store(queue, cells, 1);
  store(queue, cells, 2);
  queue.copy(cells, cells + 1, 1);
  recorded.end_recording();
  auto ready = recorded.finalize();
  printf("%d ", cells[1]);
  queue.ext_oneapi_graph(ready).wait();
  printf("%d", cells[1]);
}

void native() {
  sycl::queue queue = in_order();
  queue.submit([](sycl::handler& handler) {
    handler.ext_codeplay_enqueue_native_command([](sycl::interop_handle) { printf("native "); });
  });
  queue.wait();
  constexpr auto cuda = sycl::backend::ext_oneapi_cuda;
  if (queue.get_backend() == cuda) {
    auto stream = sycl::get_native<cuda>(queue);
    auto adopted = sycl::make_queue<cuda>(stream, queue.get_context());
    if (sycl::get_native<cuda>(adopted) != stream || sycl::get_native<cuda>(queue.get_device()))
      printf("wrong ");
  }
  printf("handles");
}

void peers() {
  auto gpus = sycl::device(sycl::gpu_selector_v).get_platform().get_devices();
  using sycl::ext::oneapi::peer_access;
  printf("%d%d ", gpus.at(1).ext_oneapi_can_access_peer(gpus[0]),
         gpus[1].ext_oneapi_can_access_peer(gpus[0], peer_access::atomics_supported));
  gpus[1].ext_oneapi_enable_peer_access(gpus[0]);
  sycl::queue queues[] = {in_order(gpus[0]), in_order(gpus[1])};
  for (sycl::queue& queue : queues) {
    auto* cell = sycl::malloc_device<int>(1, queue);
    store(queue, cell, 1);
    auto owner = sycl::get_pointer_device(cell, queue.get_context());
    printf("%s ", owner.get_info<sycl::info::device::name>().c_str());
  }
  sycl::queue(queues[0]).wait();
}

void native_device() {
  sycl::device gpu(sycl::gpu_selector_v);
  printf("%d", sycl::get_native<sycl::backend::ext_oneapi_cuda>(gpu));
}

void last_of_all() {
  std::vector<sycl::queue> queues;
  for (const sycl::device& gpu : sycl::device(sycl::gpu_selector_v).get_platform().get_devices())
    queues.push_back(in_order(gpu));
  store(queues.back(), nullptr, 1);
  sycl::free(sycl::malloc_host(4, queues.back()), queues.back());
  for (sycl::queue& queue : queues)
    printf("%d", (queue.wait(), queue.ext_oneapi_empty()));
}

void one_launch() {
  sycl::queue queue = in_order();
  auto* cell = sycl::malloc_device<int>(1, queue);
  store(queue, cell, 1);
  sycl::event last = queue.memset(cell, 0, 4);
  try {
    queue.wait_and_throw();
  } catch (const sycl::exception&) {
    printf("failed, ");
  }
  sycl::free(cell, queue);
  store(queue, cell, 1);
}

int main(int, char** arguments) {
  auto gpu = [] { return in_order(); };
  std::map<std::string, std::function<void()>> scenes = {
      {"device", device},
      {"memory", memory},
      {"buffers", buffers},
      {"launches", launches},
      {"local", local},
      {"order", order},
      {"graph", graph},
      {"native", native},
      {"peers", peers},
      {"last-of-all", last_of_all},
      {"native-device", native_device},
      {"one-launch", one_launch},
      {"count",
       [] { printf("%zu", sycl::device::get_devices(sycl::info::device_type::gpu).size()); }},
      {"too-much", [&] { printf("%d", !sycl::malloc_device(size_t(1) << 40, gpu())); }},
      {"too-wide",
       [&] {
         auto queue = gpu();
         store(queue, nullptr, 0, {1024, 1024});
       }},
      {"unsupported", [&] { xp::async_malloc(gpu(), sycl::usm::alloc::device, 64); }},
  };
  try {
    scenes.at(arguments[1])();
  } catch (const sycl::exception& error) {
    printf("threw");
    std::fprintf(stderr, "%s\n", error.what());
  }
}
