/* The stand-in's state in this process, and the start of every call. */
#ifndef KGATE_DRY_CORE_PROCESS_H
#define KGATE_DRY_CORE_PROCESS_H

#include "dry/core/abi.h"
#include "dry/core/library.h"
#include "dry/settings.h"

/* Returns from the calling function unless `call` gives CUDA_OK. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        cuda_error checked_ = (call);                                                              \
        if (checked_ != CUDA_OK) {                                                                 \
            return checked_;                                                                       \
        }                                                                                          \
    } while (0)

#define SET_IF_WANTED(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)

/* These four do not start CUDA, so a child that is forked after them can still use it. */
const dry_settings *process_settings(void);
/* Under CUDA_VISIBLE_DEVICES. */
int process_device_count(void);
/* A visible device's place among all of them. */
int process_physical_device(int device);
int process_driver_version(void);

/* Starts CUDA. As on a GPU, that fails in a child forked from a process that had started it. */
cuda_error process_enter(void);
/* The same, and that the device exists. */
cuda_error process_enter_device(int device);
void process_set_device(int device);

/* One lock guards all tables. It is never held while the program's code or the loader runs. */
void process_lock(void);
void process_unlock(void);

/* What a runtime function returns goes through this, for cudaGetLastError. */
cuda_error runtime_result(cuda_error error);
/* Notes `what`, and gives the error for it. */
cuda_error refuse_unmodelled(const char *what);

#endif
