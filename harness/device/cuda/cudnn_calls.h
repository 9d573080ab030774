/* The calls of cuDNN's graph API that the plug-in makes, with the types of NVIDIA's header. */
#ifndef KGATE_DEVICE_CUDA_CUDNN_CALLS_H
#define KGATE_DEVICE_CUDA_CUDNN_CALLS_H

#include <cudnn.h>

#include "base/status.h"

typedef struct {
    __typeof__(cudnnGetVersion) *version;
    __typeof__(cudnnGetErrorString) *error_name;
    __typeof__(cudnnGetLastErrorString) *last_error;
    __typeof__(cudnnCreate) *create_handle;
    __typeof__(cudnnDestroy) *destroy_handle;
    __typeof__(cudnnSetStream) *set_stream;
    __typeof__(cudnnBackendCreateDescriptor) *create;
    __typeof__(cudnnBackendDestroyDescriptor) *destroy;
    __typeof__(cudnnBackendSetAttribute) *set;
    __typeof__(cudnnBackendGetAttribute) *get;
    __typeof__(cudnnBackendFinalize) *finalize;
    __typeof__(cudnnBackendExecute) *execute;
} cudnn_calls;

status cudnn_calls_load(cudnn_calls *calls, failure *why);
/* The message includes cuDNN's own reason. */
status cudnn_check(const cudnn_calls *calls, cudnnStatus_t code, const char *doing, failure *why);

typedef struct {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    int64_t count;
    const void *values;
} cudnn_attribute;

/* Creates a descriptor, sets the attributes up to one with a count of 0, and finalizes it. The
 * caller destroys it. After a failure it is NULL. */
status cudnn_build(const cudnn_calls *calls, cudnnBackendDescriptorType_t type, const char *title,
                   const cudnn_attribute *attributes, cudnnBackendDescriptor_t *built,
                   failure *why);
/* Accepts NULL, and leaves NULL. */
void cudnn_discard(const cudnn_calls *calls, cudnnBackendDescriptor_t *descriptor);

#endif
