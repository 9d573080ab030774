/* The GPU code of the player, and launches as nvcc generates them. */
#ifndef KGATE_TESTS_DRY_PROGRAMS_KERNELS_H
#define KGATE_TESTS_DRY_PROGRAMS_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

/* `stream` is a cudaStream_t. */
void launch_scale(unsigned blocks, unsigned threads, unsigned shared_bytes, void *stream);
const void *scale_kernel(void);
/* Of four floats. */
const void *weights_symbol(void);

#ifdef __cplusplus
}
#endif

#endif
