// The libraries behind these calls all need DPC++.
#pragma once

#error "With AdaptiveCpp, cuport has no cuBLAS, cuFFT, cuSPARSE, cuSOLVER, cuDNN, NCCL or PyTorch."
