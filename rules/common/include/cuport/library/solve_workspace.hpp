// cuSPARSE's SpSM keeps the workspace of its analysis. hipSPARSE's is given it again for each
// solve.
#pragma once

#include <map>
#include <mutex>

namespace cuport::detail {

inline void*& solve_workspace(const void* analysis) {
  static std::mutex mutex;
  static std::map<const void*, void*> workspaces;
  std::lock_guard lock(mutex);
  return workspaces[analysis];
}

} // namespace cuport::detail
