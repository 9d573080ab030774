#include "kernels.h"

#ifdef __CUDACC__
__constant__ float weights[4];

__global__ void scale(float *values) {
    values[threadIdx.x] *= weights[0];
}

void launch_scale(unsigned blocks, unsigned threads, unsigned shared_bytes, void *stream) {
    scale<<<blocks, threads, shared_bytes, (cudaStream_t)stream>>>(nullptr);
}

const void *scale_kernel(void) {
    return (const void *)scale;
}

const void *weights_symbol(void) {
    return weights;
}
#endif
