/* The types, constants and routines of NCCL, for C and C++. Numbers and members are those of
   NCCL 2.24, which NCCL and RCCL are given as they are. */
#pragma once

#include <cuport/library/interface.h>
#include <limits.h>

#define CUPORT_CCL 1
#define CUPORT_CCL_MAJOR 2
#define CUPORT_CCL_MINOR 24
#define CUPORT_CCL_PATCH 3
#define CUPORT_CCL_VERSION_CODE 22403
/* Up to 2.8 the minor number had one digit. */
#define CUPORT_CCL_VERSION(major, minor, patch)                                                    \
  ((major) * ((major) > 2 || (minor) > 8 ? 10000 : 1000) + (minor) * 100 + (patch))

#define CUPORT_CCL_ID_BYTES 128
#define CUPORT_CCL_NO_COLOR (-1)
#define CUPORT_CCL_NO_COMM NULL
#define CUPORT_CCL_UNSET INT_MIN
#define CUPORT_CCL_DEFAULT_CONFIG                                                                  \
  {sizeof(cuport_ccl_config),                                                                      \
   0xcafebeef,                                                                                     \
   CUPORT_CCL_VERSION_CODE,                                                                        \
   INT_MIN,                                                                                        \
   INT_MIN,                                                                                        \
   INT_MIN,                                                                                        \
   INT_MIN,                                                                                        \
   NULL,                                                                                           \
   INT_MIN}

/* clang-format off */
#define CUPORT_CCL_ENUMS(ENUM, V) \
  ENUM(status, V(status, success, 0) V(status, device_error, 1) V(status, system_error, 2) \
    V(status, internal_error, 3) V(status, invalid_argument, 4) V(status, invalid_usage, 5) \
    V(status, remote_error, 6) V(status, in_progress, 7) V(status, count, 8)) \
  ENUM(data_type, V(data_type, i8, 0) V(data_type, u8, 1) V(data_type, i32, 2) \
    V(data_type, u32, 3) V(data_type, i64, 4) V(data_type, u64, 5) V(data_type, f16, 6) \
    V(data_type, f32, 7) V(data_type, f64, 8) V(data_type, bf16, 9) V(data_type, e4m3, 10) \
    V(data_type, e5m2, 11) V(data_type, count, 12)) \
  ENUM(op, V(op, sum, 0) V(op, product, 1) V(op, max, 2) V(op, min, 3) V(op, average, 4) \
    V(op, count, 5) V(op, last, INT_MAX)) \
  ENUM(residence, V(residence, device, 0) V(residence, host, 1))

#define CUPORT_LIBRARY ccl
CUPORT_ENUMS(CUPORT_CCL_ENUMS)
CUPORT_OPAQUE(comm)
CUPORT_STRUCT(id, char internal[CUPORT_CCL_ID_BYTES];)
CUPORT_STRUCT(config, size_t size; unsigned magic; unsigned version; int blocking;
  int cgaClusterSize; int minCTAs; int maxCTAs; const char* netName; int splitShare;)
#undef CUPORT_LIBRARY

/* Each one's name, name in NCCL, parameters and arguments. */
#define CUPORT_CCL_ROUTINES(X) \
  X(get_version, ncclGetVersion, (int* version), (version)) \
  X(get_id, ncclGetUniqueId, (cuport_ccl_id* result), (result)) \
  X(create, ncclCommInitRank, (cuport_ccl_comm* result, int size, cuport_ccl_id key, int rank), \
    (result, size, key, rank)) \
  X(create_with, ncclCommInitRankConfig, (cuport_ccl_comm* result, int size, cuport_ccl_id key, \
    int rank, cuport_ccl_config* settings), (result, size, key, rank, settings)) \
  X(create_all, ncclCommInitAll, (cuport_ccl_comm* results, int size, const int* devices), \
    (results, size, devices)) \
  X(split, ncclCommSplit, (cuport_ccl_comm parent, int color, int key, cuport_ccl_comm* result, \
    cuport_ccl_config* settings), (parent, color, key, result, settings)) \
  X(finalize, ncclCommFinalize, (cuport_ccl_comm group), (group)) \
  X(destroy, ncclCommDestroy, (cuport_ccl_comm group), (group)) \
  X(abort, ncclCommAbort, (cuport_ccl_comm group), (group)) \
  X(get_size, ncclCommCount, (cuport_ccl_comm group, int* size), (group, size)) \
  X(get_rank, ncclCommUserRank, (cuport_ccl_comm group, int* rank), (group, rank)) \
  X(get_device, ncclCommCuDevice, (cuport_ccl_comm group, int* device), (group, device)) \
  X(get_async_error, ncclCommGetAsyncError, (cuport_ccl_comm group, cuport_ccl_status* error), \
    (group, error)) \
  X(register_buffer, ncclCommRegister, (cuport_ccl_comm group, void* buffer, size_t bytes, \
    void** registration), (group, buffer, bytes, registration)) \
  X(deregister_buffer, ncclCommDeregister, (cuport_ccl_comm group, void* registration), (group, \
    registration)) \
  X(allocate, ncclMemAlloc, (void** pointer, size_t bytes), (pointer, bytes)) \
  X(deallocate, ncclMemFree, (void* pointer), (pointer)) \
  X(create_scaled_sum, ncclRedOpCreatePreMulSum, (cuport_ccl_op* result, void* factor, \
    cuport_ccl_data_type type, cuport_ccl_residence where, cuport_ccl_comm group), (result, \
    factor, type, where, group)) \
  X(destroy_op, ncclRedOpDestroy, (cuport_ccl_op which, cuport_ccl_comm group), (which, group)) \
  X(start_group, ncclGroupStart, (void), ()) \
  X(end_group, ncclGroupEnd, (void), ()) \
  X(all_reduce, ncclAllReduce, (const void* from, void* to, size_t count, \
    cuport_ccl_data_type type, cuport_ccl_op combine, cuport_ccl_comm group, \
    cuport_library_stream where), (from, to, count, type, combine, group, where)) \
  X(reduce, ncclReduce, (const void* from, void* to, size_t count, cuport_ccl_data_type type, \
    cuport_ccl_op combine, int root, cuport_ccl_comm group, cuport_library_stream where), (from, \
    to, count, type, combine, root, group, where)) \
  X(reduce_scatter, ncclReduceScatter, (const void* from, void* to, size_t count, \
    cuport_ccl_data_type type, cuport_ccl_op combine, cuport_ccl_comm group, \
    cuport_library_stream where), (from, to, count, type, combine, group, where)) \
  X(broadcast, ncclBroadcast, (const void* from, void* to, size_t count, \
    cuport_ccl_data_type type, int root, cuport_ccl_comm group, cuport_library_stream where), \
    (from, to, count, type, root, group, where)) \
  X(broadcast_in_place, ncclBcast, (void* data, size_t count, cuport_ccl_data_type type, \
    int root, cuport_ccl_comm group, cuport_library_stream where), (data, count, type, root, \
    group, where)) \
  X(all_gather, ncclAllGather, (const void* from, void* to, size_t count, \
    cuport_ccl_data_type type, cuport_ccl_comm group, cuport_library_stream where), (from, to, \
    count, type, group, where)) \
  X(all_to_all, ncclAlltoAll, (const void* from, void* to, size_t count, \
    cuport_ccl_data_type type, cuport_ccl_comm group, cuport_library_stream where), (from, to, \
    count, type, group, where)) \
  X(gather, ncclGather, (const void* from, void* to, size_t count, cuport_ccl_data_type type, \
    int root, cuport_ccl_comm group, cuport_library_stream where), (from, to, count, type, root, \
    group, where)) \
  X(scatter, ncclScatter, (const void* from, void* to, size_t count, cuport_ccl_data_type type, \
    int root, cuport_ccl_comm group, cuport_library_stream where), (from, to, count, type, root, \
    group, where)) \
  X(send, ncclSend, (const void* from, size_t count, cuport_ccl_data_type type, int peer, \
    cuport_ccl_comm group, cuport_library_stream where), (from, count, type, peer, group, where)) \
  X(receive, ncclRecv, (void* to, size_t count, cuport_ccl_data_type type, int peer, \
    cuport_ccl_comm group, cuport_library_stream where), (to, count, type, peer, group, where))
/* clang-format on */
