// A vendor's library puts work in a stream past SYCL. The stream is new, or its last event is done.
// Prints its status, and puts the default stream's next work between two marks in the driver's log.
#include <cuport/library/vendor.hpp>
#include <cuport/stream.hpp>

using namespace cuport;

void mark() {
  const char* text;
  vendor::maker_of() == vendor::maker::amd
      ? vendor::amd_runtime.call("hipDrvGetErrorString", 0, &text)
      : vendor::nvidia_runtime.call("cuGetErrorString", 0, &text);
}

void library_call(stream in) {
  vendor::run(in, [](void*) { return 0; });
}

int main() {
  for (bool after_event : {false, true}) {
    stream other;
    create_stream(&other);
    if (after_event)
      queue(other).ext_oneapi_submit_barrier().wait();
    library_call(other);
    printf("%d ", query_stream(other));
    mark(), library_call(nullptr), mark();
  }
}
