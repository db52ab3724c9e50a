// Libraries that are opened at run time, so that a program needs only those of its machine.
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mutex>
#include <string>
#include <vector>

namespace cuport::vendor {

// Make each an `inline` variable. Nothing is opened until it is used, or ever closed.
class library {
public:
  // `files` holds the names that it may have, the best first, with spaces between them.
  constexpr library(const char* title, const char* files, const char* package, int scope = 0)
      : title(title), files(files), package(package), scope(scope) {}

  bool available() const {
    std::call_once(once, [&] { search(); });
    return opened != nullptr;
  }

  // Ends the program if the library is missing, as the loader would have ended the original.
  void* open() const {
    if (!available())
      stop(std::string("which cannot be opened: ") + failure);
    return opened;
  }

  // Null if this version lacks the function.
  void* find(const char* name) const { return ::dlsym(open(), name); }

  template <class Function> Function* get(const char* name) const {
    void* found = find(name);
    if (!found)
      stop(std::string("and the version here lacks ") + name);
    return reinterpret_cast<Function*>(found);
  }

  // The arguments must have the function's own types.
  template <class Result = int, class... Args> Result call(const char* name, Args... args) const {
    return get<Result(Args...)>(name)(args...);
  }

  [[noreturn]] void stop(const std::string& reason) const {
    ::fprintf(stderr,
              "On this device the program needs %s, %s.\nInstall %s, or name its folder in "
              "LD_LIBRARY_PATH.\n",
              title, reason.c_str(), package);
    ::fflush(nullptr);
    ::_Exit(127);
  }

  const char* const title;

private:
  // Where the loader looks, and then where the vendors' installers put their libraries.
  void search() const {
    std::vector<std::string> folders{""};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "ROCM_PATH"})
      if (const char* root = ::secure_getenv(variable); root && *root)
        folders.insert(folders.end(), {root + std::string("/lib64/"), root + std::string("/lib/")});
    folders.insert(folders.end(), {"/usr/local/cuda/lib64/", "/opt/rocm/lib/"});
    for (std::string rest = files; !rest.empty();) {
      std::string file = rest.substr(0, rest.find(' '));
      rest.erase(0, file.size() + 1);
      for (const std::string& folder : folders) {
        if ((opened = ::dlopen((folder + file).c_str(), RTLD_LAZY | scope)))
          return;
        if (const char* reason = ::dlerror(); !failure)
          failure = ::strdup(reason);
      }
    }
  }

  const char *files, *package;
  int scope;
  mutable std::once_flag once;
  mutable void* opened = nullptr;
  mutable const char* failure = nullptr;
};

} // namespace cuport::vendor
