/* P1 and P14: every library starts, and a hidden GPU is reported as such. */
#include <link.h>

#include "probes/arithmetic.h"

#ifdef KGATE_CUDNN
#include "device/cuda/cudnn_calls.h"
#endif

static int note_library(struct dl_phdr_info *library, KG_MAYBE_UNUSED size_t size,
                        KG_MAYBE_UNUSED void *unused) {
    if (strstr(library->dlpi_name, "/libcu") || strstr(library->dlpi_name, "/libnv")) {
        probe_note("loaded %s", library->dlpi_name);
    }
    return 0;
}

static void expect_started(probe *p, const char *what, status outcome, const failure *why) {
    expect_equal(p, STATUS_OK, outcome, "the status of %s", what);
    if (outcome != STATUS_OK) {
        probe_note("%s", why->message);
    }
}

#if defined(CUDNN_VERSION) && CUDNN_VERSION >= 90800
/* With this text cuDNN plans for the same GPU on a machine that has none. */
static status save_description(const char *folder, failure *why) {
    static char json[16384];
    const int32_t device = 0;
    const cudnn_attribute attributes[] = {
        {CUDNN_ATTR_DEVICEPROP_DEVICE_ID, CUDNN_TYPE_INT32, 1, &device}, {0}};
    cudnn_calls calls;
    cudnnBackendDescriptor_t description = NULL;
    int64_t length = 0;
    file_path path;
    TRY(cudnn_calls_load(&calls, why));
    TRY(cudnn_build(&calls, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, "device", attributes, &description,
                    why));
    cudnnStatus_t code = calls.get(description, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                   CUDNN_TYPE_CHAR, sizeof json - 1, &length, json);
    cudnn_discard(&calls, &description);
    TRY(cudnn_check(&calls, code, "device", why));
    TRY(path_format(&path, why, "%s/cudnn-device.json", folder));
    return file_write(path.string, json, strlen(json), why);
}
#else
static status save_description(KG_MAYBE_UNUSED const char *folder, failure *why) {
    return FAIL(why, STATUS_UNAVAILABLE, "it takes the headers of cuDNN 9.8 or newer");
}
#endif

status probe_load(probe *p, failure *why) {
    static float zeros[8 * 8];
    const kg_gemm_args product = {
        KG_BF16,       KG_BF16,        8, 8, 8, zeros, zeros, zeros, .a_stride = 8,
        .b_stride = 8, .out_stride = 8};
    const kg_conv_args conv = {
        KG_BF16,    KG_CHANNELS_LAST, 2,           1, 8, 8, {2, 2}, {1, 1}, {1, 1},
        .x = zeros, .weight = zeros,  .out = zeros};
    status traced = probe_start_tracing(p, why);
    expect_started(p, "CUPTI", traced, why);
    TRY(probe_open(p, why));
    expect_started(p, "a kernel", probe_add_ones(p, 1, why), why);
    expect_started(p, "cuBLAS", probe_multiply(p, product, why), why);
    expect_started(p, "cuDNN", probe_convolve(p, conv, why), why);
    kgate_cuda_backend.describe(p->gpu, probe_note_fact, NULL);
    dl_iterate_phdr(note_library, NULL);
    if (p->options.out_folder && save_description(p->options.out_folder, why) != STATUS_OK) {
        probe_note("cuDNN's description of the GPU was not saved: %s", why->message);
    }
    if (traced == STATUS_OK) {
        TRY(probe_finish_tracing(p, why));
        probe_note("CUPTI %s", names_string(&p->trace.names, p->summary.cupti));
        probe_note("device: %s", names_string(&p->trace.names, p->trace.device_name));
    }
    return STATUS_OK;
}

status probe_no_device(probe *p, failure *why) {
    int count = 0;
    if (setenv("CUDA_VISIBLE_DEVICES", "", 1) != 0) {
        return FAIL_MEMORY(why);
    }
    expect_equal(p, cudaErrorNoDevice, cudaGetDeviceCount(&count), "cudaGetDeviceCount's error");
    expect_equal(p, STATUS_UNAVAILABLE, probe_open(p, why), "the status of opening the device");
    probe_note("%s", why->message);
    return STATUS_OK;
}
