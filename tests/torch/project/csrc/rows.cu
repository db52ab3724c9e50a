#include <ATen/AccumulateType.h>
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/cuda/detail/IndexUtils.cuh>
#include <ATen/cuda/detail/KernelUtils.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAMathCompat.h>
#include <cuda_fp16.h>
#include <torch/library.h>

template <class T, size_t N> using Accessor = at::PackedTensorAccessor32<T, N, at::RestrictPtrTraits>;

template <class T>
C10_LAUNCH_BOUNDS_1(BLOCK)
__global__ void row_squares_kernel(Accessor<T, 2> x, Accessor<T, 1> out) {
  using Sum = at::acc_type<T, true>;
  __shared__ Sum of_warp[BLOCK / C10_WARP_SIZE];
  Sum sum = 0;
  for (int i = threadIdx.x; i < x.size(1); i += blockDim.x)
    sum += c10::cuda::compat::pow(c10::cuda::compat::abs(Sum(x[blockIdx.x][i])), Sum(2));
  for (int step = 16; step > 0; step /= 2)
    sum += WARP_SHFL_DOWN(sum, step);
  if (threadIdx.x % 32 == 0)
    of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0)
    out[blockIdx.x] = of_warp[0] + of_warp[1];
}

template <class T> C10_DEVICE T times(T a, T b) { return a * b; }
template <> C10_DEVICE at::Half times(at::Half a, at::Half b) {
  return __float2half(__half2float(a) * __half2float(b));
}

template <class T>
__global__ void scale_rows_kernel(at::cuda::detail::TensorInfo<T, int> x, const T* factors, T* out,
                                  int n) {
  CUDA_KERNEL_LOOP(i, n) {
    int at = at::cuda::detail::IndexToOffset<T, int, -1>::get(i, x);
    out[i] = times(x.data[at], __ldg(factors + i / x.sizes[1]));
  }
}

template <class T> __global__ void sum_by_key_kernel(const T* x, const int64_t* keys, T* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    CUDA_KERNEL_ASSERT(keys[i] >= 0);
    gpuAtomicAdd(out + keys[i], x[i]);
    atomicAdd(out + keys[i], x[i]);
  }
}

static at::Tensor row_squares(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda());
  const at::cuda::OptionalCUDAGuard guard(x.device());
  at::Tensor out = x.new_empty({x.size(0)});
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "row_squares", [&] {
    row_squares_kernel<scalar_t><<<x.size(0), BLOCK, 0, at::cuda::getCurrentCUDAStream()>>>(
        x.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>(),
        out.packed_accessor32<scalar_t, 1, at::RestrictPtrTraits>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return out;
}

static at::Tensor scale_rows(const at::Tensor& x, const at::Tensor& factors) {
  TORCH_CHECK(x.device().type() == at::DeviceType::CUDA);
  at::cuda::CUDAGuard guard{(c10::DeviceIndex)x.get_device()};
  at::Tensor out = x.new_empty(x.sizes());
  cudaStream_t stream = c10::cuda::getCurrentCUDAStream(x.get_device()).stream();
  int blocks = at::cuda::detail::GET_BLOCKS(x.numel(), BLOCK);
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "scale_rows", ([&] {
    scale_rows_kernel<<<blocks, BLOCK, 0, stream>>>(at::cuda::detail::getTensorInfo<scalar_t, int>(x),
        factors.contiguous().data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), x.numel());
  }));
  AT_CUDA_CHECK(cudaGetLastError());
  return out;
}

// Sums on a stream of its own, into memory from PyTorch's allocator.
static at::Tensor sum_by_key(const at::Tensor& x, const at::Tensor& keys, int64_t bins) {
  at::Tensor out = x.new_empty({bins});
  at::cuda::CUDAStream caller = at::cuda::getCurrentCUDAStream(), side = at::cuda::getStreamFromPool();
  at::DataPtr sums = c10::cuda::CUDACachingAllocator::get()->allocate(out.nbytes());
  at::cuda::CUDAEvent ready, done;
  ready.record();
  ready.block(side);
  {
    at::cuda::CUDAStreamGuard on_side(side);
    auto stream = at::cuda::getCurrentCUDAStream();
    int blocks = std::min(2, at::cuda::getCurrentDeviceProperties()->multiProcessorCount);
    C10_CUDA_CHECK(cudaMemsetAsync(sums.get(), 0, out.nbytes(), stream));
    AT_DISPATCH_SWITCH(x.scalar_type(), "sum_by_key",
      AT_DISPATCH_CASE_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, [&] {
        sum_by_key_kernel<<<blocks, BLOCK, 0, stream>>>(x.data_ptr<scalar_t>(),
            keys.data_ptr<int64_t>(), static_cast<scalar_t*>(sums.get()), x.numel());
      })
      AT_DISPATCH_CASE(at::kShort, [&] {
        sum_by_key_kernel<<<blocks, BLOCK, 0, stream>>>(x.data_ptr<scalar_t>(),
            keys.data_ptr<int64_t>(), static_cast<scalar_t*>(sums.get()), x.numel());
      }));
    done.record(side);
  }
  done.block(caller);
  cudaMemcpyAsync(out.data_ptr(), sums.get(), out.nbytes(), cudaMemcpyDeviceToDevice, caller);
  return out;
}

// A block of no threads is an error, which must reach Python.
static at::Tensor fail(const at::Tensor& x) {
  sum_by_key_kernel<float><<<1, 0>>>(nullptr, nullptr, nullptr, 0);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return x;
}

TORCH_LIBRARY_IMPL(tensor_ops, CUDA, m) {
  m.impl("row_squares", &row_squares);
  m.impl("scale_rows", TORCH_FN(scale_rows));
  m.impl("sum_by_key", sum_by_key);
  m.impl("which", fail);
  m.impl("fail", fail);
}
