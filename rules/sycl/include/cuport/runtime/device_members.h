/* The members of a device's properties, for C and C++ alike. It is included inside a struct. */
char name[256];
char luid[8];
unsigned luidDeviceNodeMask;
int major, minor, computeMode, integrated, isMultiGpuBoard, multiGpuBoardGroupID;
int pciBusID, pciDeviceID, pciDomainID, tccDriver, ECCEnabled;
int clockRate, memoryClockRate; /* kHz */
int singleToDoublePrecisionPerfRatio;

int multiProcessorCount, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, regsPerMultiprocessor;
int concurrentKernels, deviceOverlap, asyncEngineCount, streamPrioritiesSupported;
int kernelExecTimeoutEnabled, computePreemptionSupported;
int cooperativeLaunch, cooperativeMultiDeviceLaunch, clusterLaunch, unifiedFunctionPointers;

size_t totalGlobalMem, totalConstMem, memPitch;
size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
size_t reservedSharedMemPerBlock;
int memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
int globalL1CacheSupported, localL1CacheSupported;
int unifiedAddressing, canMapHostMemory, hostNativeAtomicSupported;
int managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost;
int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
int hostRegisterSupported, hostRegisterReadOnlySupported, canUseHostPointerForRegisteredMem;
int memoryPoolsSupported, ipcEventSupported, timelineSemaphoreInteropSupported;
int gpuDirectRDMASupported, gpuDirectRDMAWritesOrdering;
unsigned gpuDirectRDMAFlushWritesOptions, memoryPoolSupportedHandleTypes;

size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
int sparseCudaArraySupported, deferredMappingCudaArraySupported;
int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture1DLayered[2];
int maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
int maxTexture2DLayered[3], maxTexture3D[3], maxTexture3DAlt[3];
int maxTextureCubemap, maxTextureCubemapLayered[2];
int maxSurface1D, maxSurface1DLayered[2], maxSurface2D[2], maxSurface2DLayered[3], maxSurface3D[3];
int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
