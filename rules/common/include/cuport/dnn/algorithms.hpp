// The choice of a convolution's algorithm. oneDNN and MIOpen choose their own, with memory that
// the handle keeps, so one algorithm is offered, and any is accepted.
#pragma once

#include <cuport/dnn/convolution.hpp>

#include <chrono>

namespace cuport::dnn::detail {

// Of a second run, on zeros.
inline float milliseconds(handle h, direction way, problem task) {
  std::vector<std::shared_ptr<void>> memory;
  for (view* each : {&task.x, &task.w, &task.y}) {
    *each = at(each, memory.emplace_back(allocate(each->span() * size_of(each->type))).get());
    submit_elementwise(h, {formula::constant, 0}, {}, *each);
  }
  auto finish_one = [&] {
    submit(h, [=](worker& w) { convolve(w, way, task, {}); });
    detail::wait(h->stream);
    return std::chrono::steady_clock::now();
  };
  auto start = finish_one();
  return std::chrono::duration<float, std::milli>(finish_one() - start).count();
}

// A time of -1 was not measured.
template <class Result>
void offer(const problem& task, float time, int known, int wanted, int* found, Result* results) {
  expect(wanted > 0 && results);
  given(found) = std::min(wanted, known);
  for (int i = 0; i < *found; ++i)
    results[i] = {decltype(results->algo)(i < 2 ? 1 - i : i),
                  i ? status::not_supported : status::success,
                  i ? -1 : time,
                  0,
                  determinism::yes,
                  task.how.math,
                  {}};
}

inline void count_forward_algorithms(handle h, int* count) {
  given(count) = forward_algorithm::count;
}

inline void list_forward_algorithms(handle h, tensor x_desc, filter w_desc, convolution desc,
                                    tensor y_desc, int wanted, int* found,
                                    forward_result* results) {
  offer(problem_of(desc, x_desc, w_desc, y_desc), -1, forward_algorithm::count, wanted, found,
        results);
}

inline void find_forward_algorithms(handle h, tensor x_desc, filter w_desc, convolution desc,
                                    tensor y_desc, int wanted, int* found,
                                    forward_result* results) {
  problem task = problem_of(desc, x_desc, w_desc, y_desc);
  offer(task, milliseconds(h, direction::forward, task), forward_algorithm::count, wanted, found,
        results);
}

inline void find_forward_algorithms_with(handle h, tensor x_desc, const void* x, filter w_desc,
                                         const void* w, convolution desc, tensor y_desc, void* y,
                                         int wanted, int* found, forward_result* results,
                                         void* workspace, size_t workspace_bytes) {
  find_forward_algorithms(h, x_desc, w_desc, desc, y_desc, wanted, found, results);
}

inline void forward_workspace(handle h, tensor x_desc, filter w_desc, convolution desc,
                              tensor y_desc, forward_algorithm algorithm, size_t* bytes) {
  given(bytes) = 0;
}

inline void count_data_algorithms(handle h, int* count) { given(count) = data_algorithm::count; }

inline void list_data_algorithms(handle h, filter w_desc, tensor y_desc, convolution desc,
                                 tensor x_desc, int wanted, int* found, data_result* results) {
  offer(problem_of(desc, x_desc, w_desc, y_desc), -1, data_algorithm::count, wanted, found,
        results);
}

inline void find_data_algorithms(handle h, filter w_desc, tensor y_desc, convolution desc,
                                 tensor x_desc, int wanted, int* found, data_result* results) {
  problem task = problem_of(desc, x_desc, w_desc, y_desc);
  offer(task, milliseconds(h, direction::data, task), data_algorithm::count, wanted, found,
        results);
}

inline void find_data_algorithms_with(handle h, filter w_desc, const void* w, tensor y_desc,
                                      const void* y, convolution desc, tensor x_desc, void* x,
                                      int wanted, int* found, data_result* results, void* workspace,
                                      size_t workspace_bytes) {
  find_data_algorithms(h, w_desc, y_desc, desc, x_desc, wanted, found, results);
}

inline void data_workspace(handle h, filter w_desc, tensor y_desc, convolution desc, tensor x_desc,
                           data_algorithm algorithm, size_t* bytes) {
  given(bytes) = 0;
}

inline void count_filter_algorithms(handle h, int* count) {
  given(count) = filter_algorithm::count;
}

inline void list_filter_algorithms(handle h, tensor x_desc, tensor y_desc, convolution desc,
                                   filter w_desc, int wanted, int* found, filter_result* results) {
  offer(problem_of(desc, x_desc, w_desc, y_desc), -1, filter_algorithm::count, wanted, found,
        results);
}

inline void find_filter_algorithms(handle h, tensor x_desc, tensor y_desc, convolution desc,
                                   filter w_desc, int wanted, int* found, filter_result* results) {
  problem task = problem_of(desc, x_desc, w_desc, y_desc);
  offer(task, milliseconds(h, direction::filter, task), filter_algorithm::count, wanted, found,
        results);
}

inline void find_filter_algorithms_with(handle h, tensor x_desc, const void* x, tensor y_desc,
                                        const void* y, convolution desc, filter w_desc, void* w,
                                        int wanted, int* found, filter_result* results,
                                        void* workspace, size_t workspace_bytes) {
  find_filter_algorithms(h, x_desc, y_desc, desc, w_desc, wanted, found, results);
}

inline void filter_workspace(handle h, tensor x_desc, tensor y_desc, convolution desc,
                             filter w_desc, filter_algorithm algorithm, size_t* bytes) {
  given(bytes) = 0;
}

} // namespace cuport::dnn::detail
