#include "cli/recording.h"

#include <strings.h>

const cli_option cli_recording_options[] = {
    {"name", "WORKLOAD", "the name of its results (default: the program's or script's)"},
    {"device", "DEVICE", "auto, cuda, or dry[:GPU] to run with no GPU (default: $KGATE_DEVICE)"},
    {"gpus", "N", "in a dry run: how many GPUs there are (default: 1)"},
    {"values", "WHICH", "in a dry run: compute none, small (the default) or all tensors"},
    {"operators", NULL, "on a GPU: also note PyTorch's operators and lines, which slows it"},
    {"ready", "COMMAND", "for a server: a shell command that succeeds once it is up"},
    {"load", "COMMAND", "for a server: a shell command that drives it; only that time counts"},
    {"ready-timeout", "DURATION", "how long to try --ready (default: 30m)"},
    {"grace", "DURATION", "how long workers get to end, and a server to stop (default: 10s)"},
    {0},
};

static status read_device(const cli_args *args, program_request *request, failure *why) {
    const char *typed = cli_value(args, "device");
    const char *device = typed ? typed : getenv("KGATE_DEVICE");
    if (dry_is_meant(device)) {
        int64_t gpus = 1;
        TRY(cli_integer(args, "gpus", 1, DRY_MOST_GPUS, &gpus, why));
        return dry_settings_read(device, gpus, cli_value(args, "values"), &request->dry, why);
    }
    if (cli_value(args, "gpus") || cli_value(args, "values")) {
        return FAIL(why, STATUS_BAD_INPUT, "--gpus and --values need --device dry");
    }
    /* The variable also serves `run`, whose other devices leave the choice to the program. */
    bool for_run = !typed && (!device || !*device || strcasecmp(device, "cpu") == 0 ||
                              string_starts_with(device, "cuda:"));
    request->recording.needs_gpu = device && strcasecmp(device, "cuda") == 0;
    if (for_run || request->recording.needs_gpu || strcasecmp(device, "auto") == 0) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT,
                "%s is auto, cuda, dry or dry:GPU, not '%s'; CUDA_VISIBLE_DEVICES chooses among "
                "real GPUs",
                typed ? "--device" : "KGATE_DEVICE", device);
}

static status read_program(const cli_args *args, recording_request *request, failure *why) {
    double ready_timeout_seconds = 30 * 60;
    double grace_seconds = 10;
    TRY(cli_seconds(args, "ready-timeout", &ready_timeout_seconds, why));
    TRY(cli_seconds(args, "grace", &grace_seconds, why));
    *request = (recording_request){
        .program = {args->program, .output_to_errors = cli_flag(args, "json")},
        .depth = INJECT_EVERYTHING,
        .operators = cli_flag(args, "operators"),
        .ready = cli_value(args, "ready"),
        .load = cli_value(args, "load"),
        .ready_timeout_ns = supervisor_ns(ready_timeout_seconds),
        .grace_ns = supervisor_ns(grace_seconds),
    };
    if (string_equal(request->ready, "") || string_equal(request->load, "")) {
        return FAIL(why, STATUS_BAD_INPUT, "--ready and --load must not be empty");
    }
    if (request->ready && !request->load) {
        return FAIL(why, STATUS_BAD_INPUT, "--ready needs --load, the command to count");
    }
    if (cli_value(args, "ready-timeout") && !request->ready) {
        return FAIL(why, STATUS_BAD_INPUT, "--ready-timeout needs --ready");
    }
    return STATUS_OK;
}

status cli_read_recording(const cli_args *args, program_request *request, text *name,
                          failure *why) {
    *request = (program_request){0};
    TRY(read_program(args, &request->recording, why));
    TRY(read_device(args, request, why));
    if (cli_value(args, "name")) {
        text_append(name, cli_value(args, "name"));
    } else {
        recording_default_name(args->program, name);
    }
    return name->exhausted ? FAIL_MEMORY(why) : count_check_name(text_string(name), why);
}
