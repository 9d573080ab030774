#include "dry/recording.h"

static status prepare(const void *settings, injection *injected, failure *why) {
    file_path libraries;
    TRY(path_installed(DRY_LIBRARY_FOLDER, &libraries, why));
    return dry_prepare(settings, libraries.string, injected->folder.string, &injected->variables,
                       why);
}

typedef struct {
    bool work, downloads;
} activity;

static activity activity_of(const recording *made) {
    activity seen = {0};
    for (size_t i = 0; i < made->trace.events.count; i++) {
        const trace_event *event = &made->trace.events.items[i];
        if (event_is_device_work(event) && event->start_ns >= made->from_ns &&
            event->start_ns < made->to_ns) {
            seen.work = true;
            seen.downloads |= (event->flags & EVENT_D2H) != 0;
        }
    }
    return seen;
}

static status judge(recording *made, failure *why) {
    event_trace *trace = &made->trace;
    activity seen = activity_of(made);
    if (seen.downloads && !(trace->sees & TRACE_SEES_HOST_OPS)) {
        TRY(trace_warn(trace, why,
                       "no kernel ran, so what the program downloaded is zeros; only in PyTorch "
                       "can a dry run tell whether it branched on them"));
    }
    if (made->fault.message[0]) {
        return STATUS_OK;
    }
    if (trace->losses.count > 0) {
        failure_set(&made->fault, "%s", names_string(&trace->names, trace->losses.items[0]));
    } else if (!seen.work) {
        failure_set(&made->fault, "the program gave the GPU no work%s: %s",
                    made->from_ns > 0 ? " during the load" : "",
                    made->summary.dry
                        ? "put its model and inputs on the device \"cuda\""
                        : "it never started CUDA; it needs a CUDA build of its framework, the "
                          "device \"cuda\", and kgate's environment, which sudo and docker drop");
        return trace_note_loss(trace, why, "%s", made->fault.message);
    }
    return STATUS_OK;
}

status dry_recording_make(supervisor *parent, const recording_request *request,
                          const dry_settings *dry, recording *made, failure *why) {
    if (!dry) {
        return recording_make(parent, request, made, why);
    }
    recording_request under_stand_in = *request;
    under_stand_in.depth = INJECT_STAND_IN;
    under_stand_in.prepare = prepare;
    under_stand_in.context = dry;
    TRY(recording_make(parent, &under_stand_in, made, why));
    /* Even a run in which CUDA never started must not pass for one on the CPU. */
    event_trace *trace = &made->trace;
    trace->sees |= TRACE_SEES_DEVICE | TRACE_SEES_DRY_RUN;
    trace->device_kind = names_intern(&trace->names, "dry", strlen("dry"));
    trace->device_name = names_intern(&trace->names, dry->gpu->name, strlen(dry->gpu->name));
    return judge(made, why);
}
