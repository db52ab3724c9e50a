// Ranks in several processes, through the MPI that the program has started. Its functions are
// looked up at run time, so a program without MPI needs none.
#pragma once

#include <cuport/ccl/link.hpp>

#include <dlfcn.h>

namespace cuport::ccl::detail::mpi {

// Open MPI's handles are pointers. Those of MPICH and its kin, such as Intel's and Cray's, are
// ints, which x86-64 passes in the same registers and stores in the same first bytes.
using handle = uintptr_t;

// MPI_Init may load the system's OpenCL loader, which knows nothing of the toolchain's CPU device.
// So the one in the program's run path is loaded before.
inline void* const opencl = ::dlopen("libOpenCL.so.1", RTLD_LAZY);

inline void* symbol(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

template <class... A> void call(const char* name, A... arguments) {
  void* function = symbol(name);
  if (!function || reinterpret_cast<int (*)(A...)>(function)(arguments...))
    throw failure{status::system_error, name + std::string(" failed")};
}

inline bool is_running() {
  int started = 0, ended = 0;
  if (symbol("MPI_Initialized"))
    call("MPI_Initialized", &started), call("MPI_Finalized", &ended);
  return started && !ended;
}

inline handle constant(const char* in_open_mpi, handle in_mpich) {
  if (void* object = symbol(in_open_mpi))
    return handle(object);
  if (!symbol("MPIR_Dup_fn") && !symbol("MPIR_Err_create_code"))
    throw failure{status::system_error,
                  "the program's MPI is neither Open MPI nor of MPICH's family"};
  return in_mpich;
}

inline handle world() { return constant("ompi_mpi_comm_world", 0x44000000); }
inline handle byte() { return constant("ompi_mpi_byte", 0x4c00010d); }

// This process's rank, or -1 if it is alone.
inline int process() {
  int rank = -1, size = 1;
  if (is_running())
    call("MPI_Comm_rank", world(), &rank), call("MPI_Comm_size", world(), &size);
  return size > 1 ? rank : -1;
}

// Room for either family's MPI_Status.
using receipt = std::array<int64_t, 8>;

class process_link final : public link {
public:
  // `members` are ranks of `parent`.
  process_link(handle parent, const std::vector<int>& members, int tag) {
    handle all = 0, group = 0;
    call("MPI_Comm_group", parent, &all);
    call("MPI_Group_incl", all, int(members.size()), members.data(), &group);
    call("MPI_Comm_create_group", parent, group, tag, &comm);
    call("MPI_Group_free", &group), call("MPI_Group_free", &all);
  }

  ~process_link() override try {
    if (!is_running())
      return;
    for (auto& [_, type] : types)
      call("MPI_Type_free", &type);
    for (auto& [_, operation] : operations)
      call("MPI_Op_free", &operation);
    call("MPI_Comm_free", &comm);
  } catch (const failure&) {
    return;
  }

  pending start(exchange& e) override {
    handle &type = types[size_of(e.type)], request = 0, operation = 0;
    if (!type)
      call("MPI_Type_contiguous", int(size_of(e.type)), byte(), &type),
          call("MPI_Type_commit", &type);
    if (e.combine && !(operation = operations[e.combine]))
      call("MPI_Op_create", e.combine, 1, &operation), operations[e.combine] = operation;
    char *from = e.sent.data(), *to = e.received.data();
    switch (e.kind) {
    case pattern::all_reduce:
      call("MPI_Iallreduce", from, to, e.count, type, operation, comm, &request);
      break;
    case pattern::reduce:
      call("MPI_Ireduce", from, to, e.count, type, operation, e.peer, comm, &request);
      break;
    case pattern::reduce_scatter:
      call("MPI_Ireduce_scatter_block", from, to, e.count, type, operation, comm, &request);
      break;
    case pattern::broadcast:
      std::ranges::copy(e.sent, to);
      call("MPI_Ibcast", to, e.count, type, e.peer, comm, &request);
      break;
    case pattern::all_gather:
      call("MPI_Iallgather", from, e.count, type, to, e.count, type, comm, &request);
      break;
    case pattern::send:
      call("MPI_Isend", from, e.count, type, e.peer, 0, comm, &request);
      break;
    case pattern::receive:
      call("MPI_Irecv", to, e.count, type, e.peer, 0, comm, &request);
    }
    return [request]() mutable { call("MPI_Wait", &request, receipt().data()); };
  }

  std::unique_ptr<link> part(const std::vector<int>& ranks, int, uint64_t) override {
    return std::make_unique<process_link>(comm, ranks, 1);
  }

private:
  handle comm = 0;
  std::map<size_t, handle> types;
  std::map<combiner*, handle> operations;
};

// The ranks learn each other's processes from the one that made their id, which is one of them.
inline std::unique_ptr<link> join(int maker, int tag, int size, int rank) {
  std::vector<int> members(size);
  const int self = process(), length = size * sizeof(int);
  std::array<int, 2> place = {rank, self};
  if (self != maker) {
    call("MPI_Send", place.data(), int(sizeof place), byte(), maker, tag, world());
    call("MPI_Recv", members.data(), length, byte(), maker, tag, world(), receipt().data());
  } else {
    const int anyone = symbol("ompi_mpi_comm_world") ? -1 : -2;
    members[rank] = self;
    for (int heard = 1; heard < size; ++heard) {
      call("MPI_Recv", place.data(), int(sizeof place), byte(), anyone, tag, world(),
           receipt().data());
      members.at(place[0]) = place[1];
    }
    for (int member : members)
      if (member != self)
        call("MPI_Send", members.data(), length, byte(), member, tag, world());
  }
  return std::make_unique<process_link>(world(), members, tag);
}

} // namespace cuport::ccl::detail::mpi
