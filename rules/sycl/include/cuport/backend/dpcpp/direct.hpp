// A second entry for a kernel, on NVIDIA's GPUs. The one that DPC++ makes of a function object is
// inline, so LLVM does not work out what it only reads: each thread copies large arguments, and no
// load may pass a store. A free function is treated as nvcc treats a kernel.
#pragma once

#include <cuport/backend/dpcpp/needs.hpp>
#include <cuport/runtime/kernel_call.hpp>

namespace cuport::backend {

// Which of a kernel's pointers lead to memory that it reaches in no other way, and how many of its
// blocks should fit on a multiprocessor, if not 0.
template <unsigned Blocks, bool All, size_t... Position> struct direct {
  template <unsigned Wanted> using resident = direct<Wanted, All, Position...>;
  template <size_t Index, class T>
  static constexpr bool marks = (All || ((Index == Position) || ...)) && std::is_pointer_v<T> &&
                                std::is_convertible_v<T, const void*>;
};

// Telling the runtime of an entry is not a public interface, so other versions use the usual one.
#if __INTEL_LLVM_COMPILER / 100 == 202503

// The host must be able to declare an entry's template arguments. So a number stands for the call.
template <unsigned long long Key> struct entry_key {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-inline"
  friend constexpr auto meaning_of(entry_key);
#pragma clang diagnostic pop
};
template <unsigned long long Key, class T> struct defines_key {
  friend constexpr auto meaning_of(entry_key<Key>) { return (T*)nullptr; }
};
template <size_t Size, size_t Alignment> struct call_bytes {
  alignas(Alignment) unsigned char bytes[Size];
};

template <unsigned long long Key, unsigned Threads, unsigned Blocks, class Bytes, class... Pointer>
#ifdef __SYCL_DEVICE_ONLY__
[[
  intel::kernel_args_restrict,
  __sycl_detail__::add_ir_attributes_function(
      "sycl-nd-range-kernel", Threads ? "sycl-max-linear-work-group-size" : "",
      Threads && Blocks ? "nvvm.minctasm" : "", 3, Threads, Blocks)
]]
#endif
    void direct_entry([[maybe_unused]] Bytes call, [[maybe_unused]] unsigned local_offset,
                      [[maybe_unused]] Pointer... pointers) {
#ifdef __NVPTX__
  std::remove_pointer_t<decltype(meaning_of(entry_key<Key>()))>::run(&call, local_offset,
                                                                     pointers...);
#endif
}

struct local_memory : extension::work_group_memory<sycl::uint4[]> {
  using work_group_memory::work_group_memory;
  local_memory() : work_group_memory(extension::indeterminate) {}
};

// The arguments of such an entry, and what the runtime asks about them.
template <auto* Entry, class Bytes, bool Dynamic, size_t Pointers> struct direct_kernel {
  Bytes call;
  void* pointers[Pointers + 1] = {};
  std::conditional_t<Dynamic, local_memory, unsigned> memory = {};
  void operator()(sycl::nd_item<3>) const {}

  static constexpr sycl::detail::kernel_param_desc_t parameter(int index) {
    using enum sycl::detail::kernel_param_kind_t;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"
    int pointer = offsetof(direct_kernel, pointers), local = offsetof(direct_kernel, memory);
#pragma clang diagnostic pop
    if (index < 2)
      return {index && Dynamic ? kind_work_group_memory : kind_std_layout,
              index ? 4 : int(sizeof(Bytes)), index ? local : 0};
    return {kind_pointer, 8, pointer + 8 * (index - 2)};
  }
};

} // namespace cuport::backend

template <auto* Entry, class Bytes, bool Dynamic, size_t Pointers>
struct sycl::detail::KernelInfo<cuport::backend::direct_kernel<Entry, Bytes, Dynamic, Pointers>>
    : KernelInfo<void> {
  using kernel = cuport::backend::direct_kernel<Entry, Bytes, Dynamic, Pointers>;
  static constexpr unsigned getNumParams() { return 2 + Pointers; }
  static constexpr kernel_param_desc_t getParamDesc(int index) { return kernel::parameter(index); }
  static constexpr const char* getName() { return FreeFunctionInfoData<Entry>::getFunctionName(); }
  static constexpr int64_t getKernelSize() { return sizeof(kernel); }
};

namespace cuport::backend {

template <class Call> struct except_on_nvidia : Call {
#ifdef __NVPTX__
  void operator()() const {}
#endif
};

// LLVM spares the copy of a struct only if that starts the entry's parameter.
template <class... Part> struct largest_first {
  static constexpr size_t sizes[] = {(sizeof(Part) > 16 ? sizeof(Part) : 0)..., 0};
  using first = std::tuple_element_t<std::ranges::max_element(sizes) - sizes,
                                     std::tuple<Part..., std::true_type>>;
  struct type : first,
                std::conditional_t<std::is_same_v<Part, first>, std::type_identity<Part>, Part>... {
  };
};

template <class Body, auto File, size_t... Index, class... T, bool Dynamic, unsigned Blocks,
          bool All, size_t... Position, class... More>
struct entry_point<detail::packed_call<Body, File, std::index_sequence<Index...>, T...>, Dynamic,
                   direct<Blocks, All, Position...>, More...> {
  using call = detail::kernel_call<Body, File, T...>;
  using usual = entry_point<except_on_nvidia<call>, Dynamic, More...>;
  using layout = typename largest_first<detail::numbered<Index, T>...>::type;
  using bytes = call_bytes<sizeof(layout), alignof(layout)>;
  static constexpr unsigned max_threads = usual::max_threads;

  template <size_t At, class U>
  static constexpr bool marked = direct<Blocks, All, Position...>::template marks<At, U>;
  static constexpr size_t marked_before(size_t at) {
    return (size_t(0) + ... + (Index < at && marked<Index, T>));
  }
  static constexpr size_t pointers = marked_before(sizeof...(T));

  template <size_t At, class U>
  static decltype(auto) argument(const detail::numbered<At, U>& packed, void* const* given) {
    if constexpr (constexpr size_t place = marked_before(At); marked<At, U>)
      return U(given[place]);
    else
      return packed.held.get();
  }

  [[gnu::always_inline]] static void run(const void* packed, unsigned local, auto... pointer) {
    void* const given[] = {pointer..., nullptr};
    auto body = [&]() __attribute__((always_inline)) {
      CUPORT_INLINE_CALL Body()(argument<Index, T>(*static_cast<const layout*>(packed), given)...);
    };
    if constexpr (Dynamic) // Without a use, the parameter would be dropped, and the memory with it.
      asm volatile("" ::"r"(local));
    entry_point<decltype(body), false, More...>{{body}}(nd_item());
  }

  template <size_t... Place> static constexpr auto entry_with(std::index_sequence<Place...>) {
    constexpr auto key = hash(__builtin_sycl_unique_stable_name(entry_point));
    static_assert(sizeof(defines_key<key, entry_point>));
    return &direct_entry<key, (0 + ... + More::threads), Blocks, bytes, decltype((void*)Place)...>;
  }

  static void submit(sycl::queue& queue, dims grid, dims block, size_t local, const void* packed) {
    [[maybe_unused]] constexpr auto entry = entry_with(std::make_index_sequence<pointers>());
    if (queue.get_backend() != sycl::backend::ext_oneapi_cuda)
      return usual::submit(queue, grid, block, local, packed);
#ifndef __SYCL_DEVICE_ONLY__
    direct_kernel<entry, bytes, Dynamic, pointers> kernel = {};
    auto pass = [&]<size_t At, class U>(const detail::numbered<At, U>& from) {
      detail::numbered<At, U>& to = *(layout*)&kernel.call;
      ::memcpy((void*)&to, &from, sizeof from);
      if constexpr (marked<At, U>)
        kernel.pointers[marked_before(At)] = (void*)from.held.get();
    };
    (pass(static_cast<const detail::numbered<Index, T>&>(*(const call*)packed)), ...);
    backend::start(queue, kernel, grid, block, std::max<size_t>(local, 1));
#endif
  }
};

#else

template <class Call, bool Dynamic, unsigned Blocks, bool All, size_t... Position, class... More>
struct entry_point<Call, Dynamic, direct<Blocks, All, Position...>, More...>
    : entry_point<Call, Dynamic, More...> {};

#endif

} // namespace cuport::backend
