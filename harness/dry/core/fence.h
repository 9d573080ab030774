/* Keeps the program out of NVIDIA's own libraries, which are loaded but cannot work here.
 *
 * The loader binds the modelled functions to the stand-in, which comes first. This file sends the
 * others to traps, however they are found: in the program's tables of imports, by dlsym, or through
 * the driver's entry points. What still gets into such a library ends at the driver, which is the
 * stand-in too (entry_points.c). */
#ifndef KGATE_DRY_CORE_FENCE_H
#define KGATE_DRY_CORE_FENCE_H

#include <stdbool.h>

/* Rewrites the imports of whatever has been loaded since the last call. Quick when nothing has.
 * The caller holds no lock. */
void fence_new_libraries(void);
/* The stand-in's function, or NULL. A name for per-thread default streams gives the plain one. */
void *fence_own_function(const char *name);
/* Of NVIDIA's runtime in this process, as 12080. The oldest that is modelled when there is none. */
int fence_runtime_version(void);
/* Whether the process has loaded PyTorch's module for Python. */
bool fence_has_seen_pytorch(void);
#define ONNX_PROVIDER_FILE "libonnxruntime_providers_cuda"
bool fence_has_seen_onnx(void);
/* Whether this thread is in NVIDIA's runtime on the stand-in's own behalf. */
bool fence_is_asking(void);

#endif
