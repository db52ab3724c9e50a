// Operations on CPUs and Intel GPUs, which go through host memory. The calling thread waits for
// them, since a program's MPI is seldom started for use by other threads.
#pragma once

#include <cuport/ccl/mpi.hpp>
#include <cuport/runtime/streams.hpp>

namespace cuport::ccl {
namespace detail {

// The factor of a scaled sum.
struct scalar {
  data_type type;
  const void* on_device = nullptr;
  uint64_t bits = 0;
};

} // namespace detail

struct types::comm_state {
  int size, rank, device;
  void* native = nullptr; // NCCL's or RCCL's communicator, or else these:
  std::shared_ptr<detail::link> link = {};
  std::map<op, detail::scalar> factors = {};
  uint64_t splits = 0;
};

namespace detail {

// One call, as the program made it.
struct request {
  pattern kind;
  const void* from;
  void* to;
  size_t count;
  data_type type;
  op combine;
  int peer;
  comm group;
  stream where;
};

// It needs nothing that the program may destroy before a graph is launched.
struct staged : request {
  std::shared_ptr<link> ranks;
  int size, rank;
  std::optional<scalar> factor;

  bool reduces() const { return kind <= pattern::reduce_scatter; }
  bool reads() const {
    return kind != pattern::receive && (kind != pattern::broadcast || rank == peer);
  }
  bool writes() const { return kind != pattern::send && (kind != pattern::reduce || rank == peer); }

  explicit staged(const request& call)
      : request(call), ranks(group->link), size(group->size), rank(group->rank) {
    if (reduces() && (combine < op::sum || combine >= op::count)) {
      auto found = group->factors.find(combine);
      expect(found != group->factors.end() && found->second.type == type);
      factor = found->second;
    }
    expect(size_of(type) && (!count || ((from || !reads()) && (to || !writes()))));
    if (count > INT_MAX)
      throw failure{status::invalid_usage,
                    "on this device a rank's share has at most 2^31 - 1 elements"};
  }

  // NCCL scales floats before it adds them, and divides integers afterwards.
  exchange fetch(sycl::queue& queue) const {
    exchange e{kind, type, int(count), peer, reduces() ? combiner_of(type, combine) : nullptr};
    const size_t share = count * size_of(type);
    e.sent.resize(reads() * share * (kind == pattern::reduce_scatter ? size : 1));
    e.received.resize(writes() * share * (kind == pattern::all_gather ? size : 1));
    uint64_t bits = factor ? factor->bits : 0;
    if (factor && factor->on_device)
      queue.memcpy(&bits, factor->on_device, size_of(type));
    if (!e.sent.empty())
      queue.memcpy(e.sent.data(), from, e.sent.size());
    queue.wait_and_throw();
    if (factor || (reduces() && combine == op::average))
      transform(type, e.sent, [&]<class T>(T value) {
        T scale = std::is_integral_v<T> ? T(1) : T(1 / double(size));
        if (factor)
          ::memcpy(static_cast<void*>(&scale), &bits, sizeof scale);
        return widened(value) * widened(scale);
      });
    return e;
  }

  void store(sycl::queue& queue, exchange& e) const {
    if (reduces() && combine == op::average)
      transform(type, e.received, [&]<class T>(T value) {
        if constexpr (std::is_integral_v<T>)
          return value / std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>(size);
        else
          return value;
      });
    if (!e.received.empty())
      queue.memcpy(to, e.received.data(), e.received.size()).wait_and_throw();
  }
};

using batch = std::vector<std::pair<staged, sycl::queue*>>;

// All are started before any is waited for.
inline void run_together(const batch& calls) {
  // MPI goes on using the buffers if a call fails.
  auto* exchanges = new std::deque<exchange>;
  std::vector<pending> started;
  for (auto& [call, queue] : calls)
    started.push_back(call.ranks->start(exchanges->emplace_back(call.fetch(*queue))));
  for (size_t i = 0; i < calls.size(); ++i)
    started[i](), calls[i].first.store(*calls[i].second, (*exchanges)[i]);
  delete exchanges;
}

// What goes to a stream that is being captured becomes one node of its graph.
inline void run_staged(const std::vector<request>& requests) {
  batch now;
  std::map<stream_state*, batch> captured;
  for (const request& each : requests) {
    stream_state& state = cuport::detail::locate(each.where);
    if (state.capture)
      captured[&state].emplace_back(staged(each), nullptr);
    else
      now.emplace_back(staged(each), &cuport::detail::ordered_queue(state));
  }
  for (auto& [state, calls] : captured)
    cuport::detail::enqueue(state, node_type::library, [calls = calls](sycl::queue& queue) {
      batch replayed = calls;
      for (auto& call : replayed)
        call.second = &queue;
      try {
        run_together(replayed);
      } catch (const failure& error) {
        throw std::runtime_error("a collective in a graph failed: " + error.text);
      }
    });
  run_together(now);
}

} // namespace detail
} // namespace cuport::ccl
