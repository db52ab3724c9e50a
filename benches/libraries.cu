// Times one large call and one small call of each library. Each line is a name and microseconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <cusparse.h>
#include <vector>

template <class Call> void measure(const char *name, int calls, Call call) {
  double best = 1e30;
  for (int round = 0; round < 6; round++) {
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++)
      if (call()) return void(printf("%s failed\n", name));
    cudaDeviceSynchronize();
    best = std::min(best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  printf("%s %.2f\n", name, best / calls);
}

template <class T, class Value> T *on_device(size_t count, Value value) {
  std::vector<T> host(count);
  for (size_t i = 0; i < count; i++) host[i] = value(i);
  T *p;
  cudaMalloc(&p, count * sizeof(T));
  cudaMemcpy(p, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}

int main() {
  const int n = 4096, rows = 1 << 21, per_row = 16;
  auto noise = [](size_t i) { return i * 2654435761u % 1000 / 1000.0f; };
  float *a = on_device<float>(2 * n * n, noise), *c = on_device<float>(2 * n * n, noise), one = 1, zero = 0;

  cublasHandle_t blas;
  cublasCreate(&blas);
  for (int m : {n, 32})
    measure(m == n ? "gemm" : "small_gemm", m == n ? 10 : 2000,
            [&] { return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, m, m, &one, a, m, a, m, &zero, c, m); });

  cublasLtHandle_t lt;
  cublasLtMatmulDesc_t how;
  cublasLtCreate(&lt);
  cublasLtMatmulDescCreate(&how, CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F);
  for (int m : {n, 32}) {
    cublasLtMatrixLayout_t l;
    cublasLtMatrixLayoutCreate(&l, CUDA_R_32F, m, m, m);
    measure(m == n ? "matmul" : "small_matmul", m == n ? 20 : 2000,
            [&] { return cublasLtMatmul(lt, how, &one, a, l, a, l, &zero, c, l, c, l, nullptr, nullptr, 0, 0); });
  }

  for (int m : {n, 32}) {
    cufftHandle plan;
    cufftPlan2d(&plan, m, m, CUFFT_C2C);
    measure(m == n ? "fft" : "small_fft", m == n ? 100 : 2000,
            [&] { return cufftExecC2C(plan, (cufftComplex *)a, (cufftComplex *)c, CUFFT_FORWARD); });
  }

  cusparseHandle_t sparse;
  cusparseCreate(&sparse);
  int *offsets = on_device<int>(rows + 1, [](size_t i) { return i * per_row; });
  int *columns = on_device<int>(rows * per_row, [](size_t i) { return i / per_row / 2 + i % per_row * 97; });
  for (int m : {rows, 64}) {
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    cusparseCreateCsr(&matrix, m, rows, m * per_row, offsets, columns, a, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x, rows, a, CUDA_R_32F);
    cusparseCreateDnVec(&y, m, c, CUDA_R_32F);
    const cusparseOperation_t op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    size_t bytes;
    void *work;
    cusparseSpMV_bufferSize(sparse, op, &one, matrix, x, &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
    cudaMalloc(&work, bytes + 8);
    measure(m == rows ? "spmv" : "small_spmv", m == rows ? 200 : 2000,
            [&] { return cusparseSpMV(sparse, op, &one, matrix, x, &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, work); });
  }
}
