// A vendor's library puts work in a stream past SYCL, which takes that stream to be idle: it is new,
// or has been waited for. Prints the stream's status, and puts each call that must follow the work
// between two marks in the driver's log.
#include <cuport/event.hpp>
#include <cuport/library/vendor.hpp>

using namespace cuport;

const vendor::library& driver() {
  return vendor::maker_of() == vendor::maker::amd ? vendor::amd_runtime : vendor::nvidia_runtime;
}

void mark() {
  const char* text;
  bool is_amd = vendor::maker_of() == vendor::maker::amd;
  driver().call(is_amd ? "hipDrvGetErrorString" : "cuGetErrorString", 0, &text);
}

void after_library_work(auto follow) {
  void*& busy = *static_cast<void**>(driver().find("stand_in_busy"));
  for (bool is_new : {true, false}) {
    stream other;
    create_stream(&other);
    if (!is_new)
      queue(other).ext_oneapi_submit_barrier(), synchronize(other);
    vendor::run(other, [&](void* native) { return busy = native, 0; });
    printf("%d ", query_stream(other));
    mark(), follow(other), mark();
    busy = nullptr;
    destroy_stream(other);
  }
}

int main() {
  after_library_work([](stream) { queue(); });
  for (unsigned flags : {event_flags::none, event_flags::disable_timing})
    after_library_work([=](stream other) {
      event done;
      create_event(&done, flags), record_event(done, other);
    });
  after_library_work([](stream other) { synchronize(other); });
}
