#include "kgate_kernel.h"

#include "kernels.h"

KG_KERNEL(probe_add_one, probe_add_one_args) {
    bool last_block =
        blockIdx.x == gridDim.x - 1 && blockIdx.y == gridDim.y - 1 && blockIdx.z == gridDim.z - 1;
    bool last_thread = threadIdx.x == blockDim.x - 1 && threadIdx.y == blockDim.y - 1 &&
                       threadIdx.z == blockDim.z - 1;
    if (last_block && last_thread) {
        kg_dim3 blocks = {gridDim.x, gridDim.y, gridDim.z};
        kg_dim3 threads = {blockDim.x, blockDim.y, blockDim.z};
        args.witness->launches++;
        args.witness->blocks = blocks;
        args.witness->threads = threads;
    }
}
