/* Takes conv.c's place in a build that found no cuDNN headers. */
#include "device/cuda/context.h"

status cuda_conv(KG_MAYBE_UNUSED backend_context *context, KG_MAYBE_UNUSED const kg_conv_args *args,
                 KG_MAYBE_UNUSED const workspace_source *workspace, failure *why) {
    return FAIL(why, STATUS_UNAVAILABLE,
                "convolutions need cuDNN 9, and kgate was built without its headers: install "
                "them, or name their prefix in CUDNN_HOME, and run make again");
}

void cuda_conv_describe(KG_MAYBE_UNUSED const backend_context *context, fact_receiver *receive,
                        void *receiver) {
    receive(receiver, "cudnn_version", "not built in");
}

void cuda_conv_close(KG_MAYBE_UNUSED backend_context *context) {
}
