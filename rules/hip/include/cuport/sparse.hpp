// The routines of hipSPARSE whose arguments differ from cuSPARSE's.
#pragma once

#include <cuport/library/solve_workspace.hpp>

#include <hipsparse/hipsparse.h>

namespace cuport {

inline hipsparseStatus_t prepare_spsm(hipsparseHandle_t h, hipsparseOperation_t op,
                                      hipsparseOperation_t op_b, const void* alpha,
                                      hipsparseConstSpMatDescr_t a, hipsparseConstDnMatDescr_t b,
                                      hipsparseDnMatDescr_t c, hipDataType precision,
                                      hipsparseSpSMAlg_t how, hipsparseSpSMDescr_t analysis,
                                      void* workspace) {
  detail::solve_workspace(analysis) = workspace;
  return hipsparseSpSM_analysis(h, op, op_b, alpha, a, b, c, precision, how, analysis, workspace);
}

inline hipsparseStatus_t spsm(hipsparseHandle_t h, hipsparseOperation_t op,
                              hipsparseOperation_t op_b, const void* alpha,
                              hipsparseConstSpMatDescr_t a, hipsparseConstDnMatDescr_t b,
                              hipsparseDnMatDescr_t c, hipDataType precision,
                              hipsparseSpSMAlg_t how, hipsparseSpSMDescr_t analysis) {
  return hipsparseSpSM_solve(h, op, op_b, alpha, a, b, c, precision, how, analysis,
                             detail::solve_workspace(analysis));
}

} // namespace cuport
