// How the ranks of a communicator reach each other where there is neither NCCL nor RCCL, and the
// case that they are all in one process.
#pragma once

#include <cuport/ccl/reduction.hpp>

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>

namespace cuport::ccl::detail {

enum class pattern { all_reduce, reduce, reduce_scatter, broadcast, all_gather, send, receive };

// One rank's part, in host memory. `count` is that of the elements in a rank's share.
struct exchange {
  pattern kind;
  data_type type;
  int count, peer = 0;
  combiner* combine = nullptr;
  std::vector<char> sent = {}, received = {};
};

// Nothing waits until it is finished, so one thread can start the parts of many ranks.
using pending = std::function<void()>;

struct link {
  virtual ~link() = default;
  virtual pending start(exchange&) = 0;
  // A link among some of these ranks, each of which calls this. `serial` tells it from others.
  virtual std::unique_ptr<link> part(const std::vector<int>& ranks, int rank, uint64_t serial) = 0;
};

// The ranks of one process hand each other their buffers.
class local_link final : public link {
public:
  local_link(uint64_t key, int size, int rank) : key(key), size(size), rank(rank) {
    std::lock_guard lock(gathering().mutex);
    auto& [found, joined] = gathering().posts[key];
    post = found ? found : found = std::make_shared<shared>();
    if (++joined == size)
      gathering().posts.erase(key);
  }

  pending start(exchange& e) override {
    if (e.kind == pattern::send)
      return give(e.peer, true, std::make_shared<bytes>(std::move(e.sent))), [] {};
    if (e.kind == pattern::receive)
      return [this, &e] { e.received = *take(e.peer, true, e.received.size()); };
    const size_t length = e.sent.size();
    const auto own = std::make_shared<bytes>(std::move(e.sent));
    for (int other = 0; other < size; ++other)
      give(other, false, own);
    return [this, &e, length] {
      for (int other = 0; other < size; ++other) {
        bool is_root = other == e.peer, counts = e.kind != pattern::broadcast || is_root;
        auto theirs =
            take(other, false, e.kind != pattern::broadcast ? length : is_root * e.received.size());
        char* from =
            theirs->data() + (e.kind == pattern::reduce_scatter) * rank * e.received.size();
        if (e.kind == pattern::all_gather)
          std::copy_n(from, length, e.received.data() + other * length);
        else if (e.combine && other > 0 && !e.received.empty())
          e.combine(from, e.received.data(), &e.count, nullptr);
        else if (counts)
          std::copy_n(from, e.received.size(), e.received.data());
      }
    };
  }

  std::unique_ptr<link> part(const std::vector<int>& ranks, int place, uint64_t serial) override {
    const uint64_t parts[] = {key, serial, uint64_t(ranks[0])};
    size_t mixed =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(parts), sizeof parts});
    return std::make_unique<local_link>(mixed, ranks.size(), place);
  }

private:
  using bytes = std::vector<char>;
  struct shared {
    std::mutex mutex;
    std::condition_variable arrived;
    // By sender, receiver, and whether it is for that receiver alone.
    std::map<std::tuple<int, int, bool>, std::deque<std::shared_ptr<bytes>>> boxes;
  };
  struct incomplete {
    std::mutex mutex;
    std::map<uint64_t, std::pair<std::shared_ptr<shared>, int>> posts;
  };
  CUPORT_PROCESS_WIDE static incomplete& gathering() {
    static incomplete all;
    return all;
  }

  void give(int to, bool alone, std::shared_ptr<bytes> data) {
    std::lock_guard lock(post->mutex);
    post->boxes[{rank, to, alone}].push_back(std::move(data));
    post->arrived.notify_all();
  }

  std::shared_ptr<bytes> take(int from, bool alone, size_t length) {
    std::unique_lock lock(post->mutex);
    auto& box = post->boxes[{from, rank, alone}];
    detail::expect(from != rank || !box.empty(), status::invalid_usage);
    post->arrived.wait(lock, [&] { return !box.empty(); });
    auto data = std::move(box.front());
    box.pop_front();
    if (data->size() != length)
      throw failure{status::invalid_usage, "the ranks' calls differ in size"};
    return data;
  }

  uint64_t key;
  int size, rank;
  std::shared_ptr<shared> post;
};

} // namespace cuport::ccl::detail
