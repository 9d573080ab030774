/* What the probes do on the GPU again and again. */
#include "probes/probe.h"

static const kg_grid one_thread = {{1, 1, 1}, {1, 1, 1}, 0};

status probe_open(probe *p, failure *why) {
    const device_backend *cuda = &kgate_cuda_backend;
    backend_info info;
    void *witness = NULL;
    TRY(cuda->open(&(backend_request){.collector = p->collector}, &p->gpu, &info, why));
    TRY(cuda->allocate(p->gpu, sizeof *p->witness, false, &witness, why));
    p->witness = witness;
    TRY(cuda->fill(p->gpu, witness, 0, sizeof *p->witness, why));
    return probe_wait(p, why);
}

void probe_push(probe *p, const char *range) {
    kgate_cuda_backend.range_push(p->gpu, range);
}

void probe_pop(probe *p) {
    kgate_cuda_backend.range_pop(p->gpu);
}

status probe_wait(probe *p, failure *why) {
    return kgate_cuda_backend.wait(p->gpu, why);
}

status probe_add_ones(probe *p, int64_t launches, failure *why) {
    probe_add_one_args args = {p->witness};
    for (int64_t i = 0; i < launches; i++) {
        TRY(cuda_launch(p->gpu, &probe_add_one_entry, &one_thread, &args, why));
    }
    return STATUS_OK;
}

status probe_spin_for(probe *p, int64_t duration_ns, failure *why) {
    return cuda_launch(p->gpu, &probe_spin_entry, &one_thread, &(probe_spin_args){duration_ns},
                       why);
}

status probe_read_witness(probe *p, launch_witness *witness, failure *why) {
    TRY(kgate_cuda_backend.copy(p->gpu, COPY_D2H, witness, p->witness, sizeof *witness, why));
    return probe_wait(p, why);
}

status probe_kernel_handle(const kg_kernel *kernel, cudaKernel_t *handle, failure *why) {
    cudaLibrary_t library = NULL;
    TRY(CUDA_CALL(why, cudaLibraryLoadData, &library, kernel->fatbin, NULL, NULL, 0, NULL, NULL,
                  0));
    return CUDA_CALL(why, cudaLibraryGetKernel, handle, library, kernel->name);
}
