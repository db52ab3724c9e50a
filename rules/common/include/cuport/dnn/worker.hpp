// What a routine works with, in one stream: a library for the heavy steps, and memory for operands
// that the library cannot take as they are.
#pragma once

#include <cuport/dnn/elementwise.hpp>

#include <deque>
#include <memory>
#include <vector>

namespace cuport::dnn::detail {

enum class direction { forward, data, filter };

// The operands are packed floats in NCHW, unless `takes` allows more. Results are stored, not
// blended, and overlap no input.
struct engine {
  virtual ~engine() = default;
  // Whether convolutions may be in this type. They may be in NHWC too.
  virtual bool takes(data_type) const = 0;
  // Writes y, x or w, as a cross-correlation.
  virtual void convolve(direction, const convolution_state&, view x, view w, view y) = 0;
  // These two go on to compute dx if there is one.
  virtual void pool(const pooling_state&, view x, view y, view dy, view dx) = 0;
  virtual void response_norm(const lrn_state&, view x, view y, view dy, view dx) = 0;
  // Over the channels.
  virtual void softmax(bool log, view x, view y) = 0;
  virtual void softmax_backward(bool log, view y, view dy, view dx) = 0;
  // For each channel. `inverse` is the inverse of the standard deviation.
  virtual void batch_norm(view x, view y, view scale, view bias, float epsilon, view mean,
                          view inverse) = 0;
  virtual void batch_norm_backward(view x, view dy, view dx, view scale, view mean, view inverse,
                                   view dscale, view dbias) = 0;
  // Takes add, mul, min and max.
  virtual void reduce(reduction_mode, view x, view y) = 0;
};

class worker {
public:
  explicit worker(const lane& on) : on(on) {}
  lane on;
  std::unique_ptr<engine> library;

  void apply(const operation& op, const view& to, std::initializer_list<view> from,
             blend mix = {}) {
    detail::apply(on, op, to, from, mix);
  }

  // It lasts until the routine ends. Outgrown blocks are kept, since freeing would wait for the
  // device; they add up to less than the one that replaced them.
  void* memory(size_t bytes) {
    if (used == blocks.size())
      blocks.emplace_back();
    auto& [size, data] = blocks[used++];
    if (bytes > size) {
      size_t grown = std::max(bytes, 2 * size);
      data = owned.emplace_back(detail::allocate(grown)).get(), size = grown;
    }
    return data;
  }

  view temporary(const view& like, data_type type = data_type::f32, layout order = layout::nchw) {
    view result = like.packed(type, order);
    result.data = memory(result.count() * size_of(type));
    return result;
  }

  view computed(const operation& op, std::initializer_list<view> from) {
    view result = temporary(*from.begin());
    apply(op, result, from);
    return result;
  }

  // A packed form of `x`. Ask for a routine's inputs before its outputs.
  view input(const view& x, data_type type = data_type::f32, layout order = layout::nchw) {
    if (view packed = x.packed(type, order); x.lies_as(packed))
      return inputs.push_back(x.data), packed;
    view copy = temporary(x, type, order);
    apply({formula::copy}, copy, {x});
    return copy;
  }

  // A packed place for a result that is blended into `y` when the routine ends.
  view output(const view& y, blend mix, data_type type = data_type::f32,
              layout order = layout::nchw) {
    view packed = y.packed(type, order);
    bool is_read = std::count(inputs.begin(), inputs.end(), y.data);
    if (y.lies_as(packed) && mix.alpha == 1 && mix.beta == 0 && !is_read)
      return packed;
    return results.emplace_back(result{y, temporary(y, type, order), mix}).from;
  }

  void store_results() {
    for (const result& each : results)
      apply({formula::copy}, each.to, {each.from}, each.mix);
    results.clear();
  }

  template <class Routine> void run(const Routine& routine) {
    used = 0, inputs.clear(), results.clear();
    routine(*this);
    store_results();
  }

private:
  struct result {
    view to, from;
    blend mix;
  };
  std::vector<std::shared_ptr<void>> owned;
  std::vector<std::pair<size_t, void*>> blocks;
  size_t used = 0;
  std::vector<void*> inputs;
  std::vector<result> results;
};

// The library for the worker's device.
inline std::unique_ptr<engine> open_engine(worker&);

// A worker for each of the streams that a handle has used last.
struct workers : std::deque<worker> {
  worker& of(const lane& on) {
    for (worker& each : *this)
      if (each.on == on)
        return each;
    if (size() == 16)
      pop_front();
    return emplace_back(on);
  }
};

// Elementwise routines need no library, so it is opened when first asked for.
inline engine& library_of(worker& w) {
  return *(w.library ? w.library : w.library = open_engine(w));
}

} // namespace cuport::dnn::detail

struct cuport::dnn::types::handle_state {
  cuport_library_stream stream = nullptr;
  std::shared_ptr<detail::workers> workers = std::make_shared<detail::workers>();
  // cuDNN's handle, on NVIDIA, and the stream that it was last given.
  handle_state* native = nullptr;
  void* native_stream = nullptr;
};

namespace cuport::dnn::detail {

// Queues `routine(worker&)`. A graph may keep it, so it must hold all by value.
template <class Routine> void submit(handle h, Routine routine) {
  detail::enqueue(given(h).stream,
                  [routine, all = given(h).workers](lane& on) { all->of(on).run(routine); });
}

} // namespace cuport::dnn::detail
