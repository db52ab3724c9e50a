// Runs the threads of a block in turns on one work-item, each until it must wait for others. All
// use the same stack addresses, so a switch puts one thread's part of the stack aside and another's
// back.
#pragma once

#include <cuport/backend/acpp/host_call.hpp>
#include <cuport/backend/acpp/item.hpp>

#include <algorithm>
#include <alloca.h>
#include <setjmp.h>
#include <span>

namespace cuport::backend {

class scheduler : public turns {
public:
  static scheduler& own() {
    static thread_local scheduler kept;
    return kept;
  }

  // Returns again for each thread that starts after another has waited, as `fork` does for each
  // process. `top` bounds the kernel's stack.
  [[gnu::noinline]] static turns* begin(const unsigned* shape, void* top) {
    scheduler& self = own();
    static_cast<turns&>(self) = {{shape[0], shape[1], shape[2]}, {}, true, false};
    self.top = static_cast<char*>(top);
    if (!_setjmp(self.start.registers))
      self.put_aside(self.start);
    return &self;
  }

  // With `end` it returns only for the last thread, which then leaves the kernel.
  [[gnu::noinline]] static reply wait(turns& block, request asked, const void* place) {
    scheduler& self = static_cast<scheduler&>(block);
    if (!std::exchange(self.has_waited, true))
      self.take_over();
    member& mine = self.threads[self.thread];
    mine.state = asked.why == end ? ended : waiting;
    mine.asked = asked, mine.place = place;
    if (!_setjmp(mine.registers))
      self.leave(mine);
    return mine.answer;
  }

private:
  enum progress { fresh, ready, waiting, ended };
  struct context {
    jmp_buf registers;
    std::vector<char> stack;
  };
  struct member : context {
    progress state;
    request asked;
    const void* place; // in the kernel's code
    reply answer;
  };

  std::vector<member> threads;
  unsigned count, thread;
  context start;
  char* top;

  std::span<member> all() { return {threads.data(), count}; }
  std::span<member> tile_of(unsigned thread, unsigned size) {
    unsigned first = thread / size * size;
    return all().subspan(first, std::min(size, count - first));
  }

  void take_over() {
    count = shape[0] * shape[1] * shape[2];
    thread = (id[0] * shape[1] + id[1]) * shape[2] + id[2];
    threads.resize(std::max<size_t>(threads.size(), count));
    for (unsigned i = 0; i < count; i++)
      threads[i].state = i < thread ? ended : fresh;
  }

  [[gnu::noinline]] void put_aside(context& left) {
    left.stack.assign(static_cast<char*>(__builtin_frame_address(0)), top);
  }

  [[gnu::noinline]] void leave(context& left) {
    member* next = choose();
    if (!next || next == &left)
      return;
    put_aside(left);
    thread = next - threads.data();
    id[2] = thread % shape[2], id[1] = thread / shape[2] % shape[1],
    id[0] = thread / shape[2] / shape[1];
    context& entered = std::exchange(next->state, ready) == fresh ? start : *next;
    void* volatile clearance = alloca(entered.stack.size()); // keeps `enter` below what it writes
    (void)clearance;
    enter(entered, top);
  }

  [[gnu::noinline, noreturn]] static void enter(context& entered, char* top) {
    std::copy_backward(entered.stack.begin(), entered.stack.end(), top);
    _longjmp(entered.registers, 1);
  }

  // A warp goes as far as it can by itself. Lanes give up on others only when nothing else moves.
  member* choose() {
    for (bool is_stuck : {false, true}) {
      for (unsigned step = 0, warps = (count + 31) / 32; step < warps; step++) {
        std::span<member> lanes = tile_of((thread / 32 + step) % warps * 32, 32);
        do {
          for (member& lane : lanes)
            if (lane.state <= ready)
              return &lane;
        } while (release_lanes(lanes, is_stuck) || release_barrier(lanes));
      }
    }
    if (std::ranges::all_of(all(), [](member& each) { return each.state == ended; }))
      return nullptr;
    ::fputs("SYCL error: the threads of a block wait at different barriers\n", stderr);
    ::abort();
  }

  static unsigned lanes_where(std::span<member> lanes, auto holds) {
    unsigned mask = 0;
    for (unsigned i = 0; i < lanes.size(); i++)
      mask |= unsigned(holds(lanes[i])) << i;
    return mask;
  }

  // Lanes that name a mask wait for all of it. The others go on with those that stand at the same
  // place, earliest place first, so that lanes which took a branch catch up with the rest.
  static bool release_lanes(std::span<member> lanes, bool is_stuck) {
    unsigned alive = lanes_where(lanes, [](member& it) { return it.state != ended; });
    const member* earliest = nullptr;
    auto with = [&](const member& lane, bool at_its_place) {
      return lanes_where(lanes, [&](member& it) {
        return it.state == waiting && it.asked.why == lane.asked.why &&
               it.asked.among == lane.asked.among && (!at_its_place || it.place == lane.place);
      });
    };
    for (const member& lane : lanes) {
      if (lane.state != waiting || lane.asked.why == barrier)
        continue;
      if (lane.asked.why == warp)
        if (unsigned come = with(lane, false); (lane.asked.among & alive & ~come) == 0)
          return exchange(lanes, come);
      if ((lane.asked.why == same_place || is_stuck) && (!earliest || lane.place < earliest->place))
        earliest = &lane;
    }
    return earliest && exchange(lanes, with(*earliest, true));
  }

  static bool exchange(std::span<member> lanes, unsigned present) {
    unsigned votes = present & lanes_where(lanes, [](member& it) { return it.asked.word != 0; });
    for (unsigned rest = present; rest; rest &= rest - 1) {
      member& lane = lanes[std::countr_zero(rest)];
      int source = lane.asked.source;
      // Programs count on NVIDIA's hardware reading 0 from a lane that has left or never was.
      lane.answer = {present, votes, present >> source & 1 ? lanes[source].asked.word : 0};
      lane.state = ready;
    }
    return true;
  }

  bool release_barrier(std::span<member> lanes) {
    auto at_barrier = [](member& it) { return it.state == waiting && it.asked.why == barrier; };
    auto first = std::ranges::find_if(lanes, at_barrier);
    if (first == lanes.end())
      return false;
    unsigned size = first->asked.among;
    std::span<member> tile = tile_of(&*first - threads.data(), size);
    for (member& each : tile)
      if (each.state != ended && !(at_barrier(each) && each.asked.among == size))
        return false;
    for (member& each : tile)
      each.state = each.state == ended ? ended : ready;
    return true;
  }
};

extern "C" turns* cuport_begin_turns(const unsigned* shape, void* top) noexcept;

CUPORT_HOST_CALL(turns*, cuport_own_turns) { return &scheduler::own(); }

CUPORT_HOST_CALL(void*, cuport_local_bytes, void* key, size_t size, size_t alignment) {
  static thread_local std::unordered_map<void*, std::vector<char>> all;
  std::vector<char>& room = all[key];
  room.resize(size + alignment);
  return room.data() + (-uintptr_t(room.data()) & (alignment - 1));
}

CUPORT_HOST_CALL(turns*, cuport_begin_turns, const unsigned* shape, void* top) {
  return scheduler::begin(shape, top);
}

CUPORT_HOST_CALL(turns::reply, cuport_meet, turns& block, turns::request asked) {
  return scheduler::wait(block, asked, __builtin_return_address(0));
}

} // namespace cuport::backend
