// Runs exported OpenCL C kernels on the first device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstring>

#include "job.hpp"

int main() {
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, nullptr));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  for (Job job; job.read(); job.print()) {
    const char* code = job.code.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &code, nullptr, nullptr);
    CHECK(clBuildProgram(program, 1, &device, "-cl-std=CL1.2", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, job.entry.c_str(), nullptr);
    std::vector<std::pair<cl_mem, Argument*>> buffers;
    for (Argument& it : job.arguments) {
      cl_mem buffer = nullptr;
      if (it.kind == "value") {
        CHECK(clSetKernelArg(kernel, it.slot, it.bytes.size(), it.bytes.data()));
      } else if (it.kind == "shared") {
        unsigned bytes;
        std::memcpy(&bytes, it.bytes.data(), sizeof bytes);
        CHECK(clSetKernelArg(kernel, it.slot, bytes, nullptr));
      } else {
        if (it.kind == "buffer") {
          buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, it.bytes.size(), it.bytes.data(), nullptr);
          buffers.push_back({buffer, &it});
        }
        CHECK(clSetKernelArg(kernel, it.slot, sizeof buffer, &buffer));
      }
    }
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) global[axis] = job.grid[axis] * (local[axis] = job.block[axis]);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 3, nullptr, global, local, 0, nullptr, nullptr));
    for (auto [buffer, it] : buffers) {
      CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, it->bytes.size(), it->bytes.data(), 0, nullptr, nullptr));
      clReleaseMemObject(buffer);
    }
  }
}
