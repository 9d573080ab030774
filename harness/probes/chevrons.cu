/* A launch as most programs write it, through the host code that nvcc generates. */
#include "add_one.cu"

#ifdef __CUDACC__
extern "C" cudaError_t launch_by_chevrons(probe_add_one_args args, cudaStream_t stream) {
    probe_add_one<<<1, 1, 0, stream>>>(args);
    return cudaGetLastError();
}
#endif
