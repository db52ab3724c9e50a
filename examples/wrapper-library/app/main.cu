#include <accel.h>

#include <cstdio>

__global__ void square(int* values) { values[threadIdx.x] *= values[threadIdx.x]; }

int main() {
  int host[4] = {1, 2, 3, 4};
  AccelStream stream = nullptr;
  int* device = static_cast<int*>(accelAlloc(sizeof host));
  accelCopy(ACCEL_UPLOAD, device, host, sizeof host);
  square<<<1, 4, 0, stream>>>(device);
  accelWait(stream);
  accelCopy(ACCEL_DOWNLOAD, host, device, sizeof host);
  accelRelease(device);
  std::printf("%d %d %d %d\n", host[0], host[1], host[2], host[3]);
}
