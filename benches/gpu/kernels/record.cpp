// Loaded into any program by NVIDIA's driver. Writes a line for each launch to the file
// $KERNEL_TIMES: its place in the order, nanoseconds by the GPU's clock, registers, shape and name.
#include <cuda.h>
#include <cupti.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <initializer_list>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

// The program is ended once it has given enough, or has gone on to other things.
constexpr int max_launches = 300;
constexpr auto max_busy = 120ms, max_idle = 1600ms;

FILE* out;
int turn; // Programs may run side by side, since only the one with this file's lock launches.
std::atomic<int> launches, launching;

void flush() { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

void CUPTIAPI give_buffer(uint8_t** buffer, size_t* size, size_t* max_records) {
  *size = 1 << 20, *max_records = 0;
  *buffer = static_cast<uint8_t*>(aligned_alloc(8, *size));
}

void CUPTIAPI take_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    auto& k = *reinterpret_cast<CUpti_ActivityKernel10*>(record);
    if (record->kind == CUPTI_ACTIVITY_KIND_KERNEL && k.end > k.start)
      fprintf(out, "%u %lu %d %d,%d,%d/%d,%d,%d %.150s\n", k.correlationId, k.end - k.start,
              k.registersPerThread, k.gridX, k.gridY, k.gridZ, k.blockX, k.blockY, k.blockZ, k.name);
  }
  fflush(out), free(buffer);
}

void CUPTIAPI around_launch(void*, CUpti_CallbackDomain, CUpti_CallbackId, const void* data) {
  thread_local steady::time_point start;
  thread_local steady::duration busy;
  auto& call = *static_cast<const CUpti_CallbackData*>(data);
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  cuStreamIsCapturing(static_cast<const cuLaunchKernel_params*>(call.functionParams)->hStream,
                      &capture);
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
    return;
  if (call.callbackSite == CUPTI_API_ENTER) {
    ++launching, cuCtxSynchronize(), flock(turn, LOCK_EX);
    start = steady::now();
    return;
  }
  cuCtxSynchronize(), flock(turn, LOCK_UN), --launching;
  busy += (steady::now() - start) / (launches ? 1 : 4); // The first launch also loads code.
  if (++launches >= max_launches || busy > max_busy)
    flush(), _exit(0);
}

void watch() {
  for (auto active = steady::now();; cuptiActivityFlushAll(0)) {
    int before = launches;
    std::this_thread::sleep_for(400ms);
    if (launches == 0 || launches != before || launching)
      active = steady::now();
    if (steady::now() - active > max_idle)
      flush(), _exit(0);
  }
}

} // namespace

extern "C" int InitializeInjection() {
  out = fopen(getenv("KERNEL_TIMES"), "w");
  turn = open(getenv("KERNEL_TURN"), O_CREAT | O_RDWR, 0600);
  CUpti_SubscriberHandle subscriber;
  cuptiSubscribe(&subscriber, around_launch, nullptr);
  for (auto call :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz})
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
  cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_KERNEL);
  atexit(flush);
  std::thread(watch).detach();
  return 1;
}
