/* Finds NVIDIA's shared libraries at run time, in a system toolkit, a conda environment or pip
 * wheels. It needs libc and status.c alone, so an injected library can use it. */
#ifndef KGATE_BASE_CUDA_LIBRARIES_H
#define KGATE_BASE_CUDA_LIBRARIES_H

#include <limits.h>

#include "base/status.h"

/* Folders, separated by colons, that are searched before all others. */
#define CUDA_LIBRARY_PATH_VARIABLE "KGATE_CUDA_LIBRARY_PATH"

/* Each has a variable that names its file outright, as given beside it. */
typedef enum {
    CUDA_LIBRARY_DRIVER,    /* KGATE_DRIVER_LIBRARY */
    CUDA_LIBRARY_NVML,      /* KGATE_NVML_LIBRARY */
    CUDA_LIBRARY_CUPTI,     /* KGATE_CUPTI_LIBRARY */
    CUDA_LIBRARY_CUBLAS,    /* KGATE_CUBLAS_LIBRARY */
    CUDA_LIBRARY_CUBLAS_LT, /* KGATE_CUBLASLT_LIBRARY */
    CUDA_LIBRARY_CUDNN,     /* KGATE_CUDNN_LIBRARY */
} cuda_library_kind;

typedef struct {
    void *handle; /* never closed: these libraries leave threads and exit handlers behind */
    char path[PATH_MAX];
} cuda_library;

/* Takes the first of: the file that the library's variable names; a copy that the process has
 * loaded already (which for CUPTI comes first); $KGATE_CUDA_LIBRARY_PATH; the running program's own
 * prefix; $VIRTUAL_ENV, $CONDA_PREFIX and $PYTHONPATH; $CUDA_HOME and $CUDA_PATH; the dynamic
 * loader's own search; /usr/local/cuda; the Pythons on $PATH and the user's. It looks only for the
 * CUDA release of the process's runtime, or for 12 under an older driver; with neither, each place
 * is tried for 13, then 12. STATUS_UNAVAILABLE says what was looked for and how to supply it. */
status cuda_library_open(cuda_library_kind kind, cuda_library *library, failure *why);

/* One row of a table that fills a struct of function pointers. */
typedef struct {
    const char *name;
    size_t offset;
    bool optional; /* left NULL when the library lacks it */
} cuda_symbol;

status cuda_library_bind(const cuda_library *library, const cuda_symbol *symbols, size_t count,
                         void *functions, failure *why);

#endif
