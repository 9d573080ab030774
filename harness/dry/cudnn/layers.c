/* The layers of cuDNN's legacy interface that multiply no matrices. */
#include "dry/cudnn/dnn.h"

DNN_KERNEL(cudnnAddTensor)
DNN_KERNEL(cudnnScaleTensor)
DNN_KERNEL(cudnnSetTensor)
DNN_KERNEL(cudnnTransformTensor)
DNN_KERNEL(cudnnSoftmaxForward)
DNN_KERNEL(cudnnSoftmaxBackward)

DNN_OBJECT(OpTensorDescriptor, 1)
DNN_IGNORED(cudnnSetOpTensorDescriptor)
DNN_KERNEL(cudnnOpTensor)

DNN_OBJECT(ActivationDescriptor, 1)
DNN_IGNORED(cudnnSetActivationDescriptor)
DNN_IGNORED(cudnnSetActivationDescriptorSwishBeta)
DNN_KERNEL(cudnnActivationForward)
DNN_KERNEL(cudnnActivationBackward)

DNN_OBJECT(PoolingDescriptor, 1)
DNN_IGNORED(cudnnSetPooling2dDescriptor)
DNN_IGNORED(cudnnSetPoolingNdDescriptor)
DNN_KERNEL(cudnnPoolingForward)
DNN_KERNEL(cudnnPoolingBackward)

DNN_OBJECT(LRNDescriptor, 1)
DNN_IGNORED(cudnnSetLRNDescriptor)
DNN_KERNEL(cudnnLRNCrossChannelForward)
DNN_KERNEL(cudnnLRNCrossChannelBackward)

DNN_OBJECT(SpatialTransformerDescriptor, 1)
DNN_IGNORED(cudnnSetSpatialTransformerNdDescriptor)
DNN_KERNEL(cudnnSpatialTfGridGeneratorForward)
DNN_KERNEL(cudnnSpatialTfGridGeneratorBackward)
DNN_KERNEL(cudnnSpatialTfSamplerForward)
DNN_KERNEL(cudnnSpatialTfSamplerBackward)

DNN_KERNEL(cudnnBatchNormalizationForwardInference)
DNN_KERNEL(cudnnBatchNormalizationForwardTraining)
DNN_KERNEL(cudnnBatchNormalizationForwardTrainingEx)
DNN_KERNEL(cudnnBatchNormalizationBackward)
DNN_KERNEL(cudnnBatchNormalizationBackwardEx)

DRY_EXPORT int cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
    const void *handle, int mode, int fused, const void *x, const void *z, const void *y,
    const void *statistics, const void *activation, size_t *bytes) {
    return dnn_no_workspace(bytes);
}

DRY_EXPORT int cudnnGetBatchNormalizationBackwardExWorkspaceSize(
    const void *handle, int mode, int fused, const void *x, const void *y, const void *dy,
    const void *dz, const void *dx, const void *statistics, const void *activation, size_t *bytes) {
    return dnn_no_workspace(bytes);
}

DRY_EXPORT int cudnnGetBatchNormalizationTrainingExReserveSpaceSize(const void *handle, int mode,
                                                                    int fused,
                                                                    const void *activation,
                                                                    const void *x, size_t *bytes) {
    return dnn_no_workspace(bytes);
}

DNN_OBJECT(ReduceTensorDescriptor, 1)
DNN_IGNORED(cudnnSetReduceTensorDescriptor)
DNN_KERNEL(cudnnReduceTensor)

DRY_EXPORT int cudnnGetReductionWorkspaceSize(const void *handle, const void *how, const void *in,
                                              const void *out, size_t *bytes) {
    return dnn_no_workspace(bytes);
}

DRY_EXPORT int cudnnGetReductionIndicesSize(const void *handle, const void *how, const void *in,
                                            const dnn_tensor *out, size_t *bytes) {
    if (!out) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    *bytes = (size_t)dnn_elements(out) * sizeof(uint32_t);
    return CUDNN_STATUS_SUCCESS;
}

DNN_OBJECT(DropoutDescriptor, 1)
DNN_IGNORED(cudnnRestoreDropoutDescriptor)
DNN_KERNEL(cudnnDropoutForward)
DNN_KERNEL(cudnnDropoutBackward)

/* Callers take an empty state for one that was never seeded. */
DRY_EXPORT int cudnnDropoutGetStatesSize(const void *handle, size_t *bytes) {
    *bytes = 1;
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnDropoutGetReserveSpaceSize(const void *x, size_t *bytes) {
    return dnn_no_workspace(bytes);
}

DRY_EXPORT int cudnnSetDropoutDescriptor(const void *dropout, const dnn_handle *handle, float share,
                                         const void *states_to_seed) {
    return states_to_seed ? dnn_call(handle, __func__, (dnn_work){0}) : CUDNN_STATUS_SUCCESS;
}

DNN_OBJECT(CTCLossDescriptor, 1)
DNN_IGNORED(cudnnSetCTCLossDescriptor)
DNN_IGNORED(cudnnSetCTCLossDescriptorEx)
DNN_IGNORED(cudnnSetCTCLossDescriptor_v8)
DNN_IGNORED(cudnnSetCTCLossDescriptor_v9)
DNN_KERNEL(cudnnCTCLoss)
DNN_KERNEL(cudnnCTCLoss_v8)

DRY_EXPORT int cudnnGetCTCLossWorkspaceSize(const void *handle, const void *probabilities,
                                            const void *gradients, const int *labels,
                                            const int *label_lengths, const int *input_lengths,
                                            int algorithm, const void *loss, size_t *bytes) {
    return dnn_no_workspace(bytes);
}

DRY_EXPORT int cudnnGetCTCLossWorkspaceSize_v8(const void *handle, int algorithm, const void *loss,
                                               const void *probabilities, const void *gradients,
                                               size_t *bytes) {
    return dnn_no_workspace(bytes);
}
