// Opens what cuport/bin/nvcc writes for -ptx, -cubin and -fatbin: a shared library, in Base64 between
// a first line and a full stop, since programs read PTX as text.
#pragma once

#include <cuport/runtime/module_list.hpp>

#include <span>

#include <cxxabi.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace cuport::detail {

[[noreturn]] inline void refuse_module(status code, const char* why) {
  ::fprintf(stderr, "%s\n", why);
  throw code;
}

// A linker's name as source writes it, without a result, parameters and spaces. Empty if it is plain.
inline std::string written_name(const char* symbol) {
  std::unique_ptr<char, void (*)(void*)> text(
      ::strncmp(symbol, "_Z", 2) ? nullptr : abi::__cxa_demangle(symbol, 0, 0, 0), ::free);
  std::string name = text ? text.get() : "";
  name.erase(0, name.starts_with("void ") ? 5 : 0);
  int depth = 0;
  auto is_list = [&](char c) { return (depth += (c == '<') - (c == '>')) == 0 && c == '('; };
  name.erase(std::ranges::find_if(name, is_list), name.end());
  std::erase(name, ' ');
  return name;
}

inline const char* symbol_at(const void* address) {
  Dl_info found;
  return ::dladdr(address, &found) && found.dli_sname ? found.dli_sname : "";
}

inline std::string from_base64(std::string_view text) {
  std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0, count = 0;
  for (char c : text)
    if (size_t digit = digits.find(c); digit != digits.npos)
      if (bits = bits << 6 | digit; (count += 6) >= 8)
        bytes += char(bits >> (count -= 8));
  return bytes;
}

// It stays open, since SYCL knows each kernel's name only once.
struct module_image {
  void* library;
  const module_list* list;
  std::vector<variable_state*> variables; // its own, static ones too
  per_device<unsigned> loads = {};

  explicit module_image(const std::string& bytes) {
    size_t before = (std::lock_guard(variable_list().mutex), variable_list().variables.size());
    // The file stays open too, or the next one would get its name.
    int file = ::memfd_create("module", MFD_CLOEXEC);
    detail::require(::write(file, bytes.data(), bytes.size()) == ssize_t(bytes.size()),
                    status::memory_allocation);
    // Not /proc/self, which a debugger would take for its own.
    std::string path = "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file);
    library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (!library)
      refuse_module(status::invalid_kernel_image, ::dlerror());
    auto* get = (module_list * (*)())::dlsym(library, "cuport_module");
    if (!get)
      refuse_module(status::invalid_kernel_image,
                    "This module's source names no kernel with CUPORT_MODULE_KERNEL.");
    if (list = get(); list->state != &kernel_entries())
      refuse_module(status::invalid_kernel_image,
                    "To load modules, link with -Wl,--export-dynamic-symbol=*6cuport*.");
    std::lock_guard lock(variable_list().mutex);
    for (variable_state* variable : std::span(variable_list().variables).subspan(before))
      if (!std::string_view(symbol_at(variable->pointer)).starts_with("_ZN6cuport6detail"))
        variables.push_back(variable);
  }

  // Call this with `mutex` held.
  static module_image& of(const char* text) {
    static auto& all = *new std::unordered_map<std::string, module_image>;
    constexpr std::string_view first_line = "cuport module 1";
    if (::strncmp(text, first_line.data(), first_line.size()))
      refuse_module(status::invalid_kernel_image,
                    "This module was not built by cuport/bin/nvcc. Remove it, and build again.");
    text += first_line.size();
    std::string bytes = from_base64({text, ::strchrnul(text, '.')});
    return all.try_emplace(bytes, bytes).first->second;
  }
  static inline std::mutex mutex;

  // Vector types have other names here, so a mangled name may fit only without its parameters.
  const module_kernel& kernel(const char* name) const {
    const void* exact = ::dlsym(library, name);
    std::string written = written_name(name);
    for (const module_kernel& it : list->kernels)
      if (exact ? it.address == exact
                : !written.empty() && written == written_name(symbol_at(it.address)))
        return it;
    throw status::symbol_not_found;
  }

  variable_state& variable(const char* name) const {
    std::string written = written_name(name);
    auto found = list->variables.find(written.empty() ? name : written);
    detail::require(found != list->variables.end(), status::symbol_not_found);
    return found->second.find();
  }
};

} // namespace cuport::detail
