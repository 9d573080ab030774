#include "count/program.h"

static void describe(const program_request *request, const recording *made, run_record *run) {
    if (request->dry.gpu) {
        char gpus[16];
        snprintf(gpus, sizeof gpus, "%d", request->dry.gpus);
        run_set(run, &run->settings, "gpus", gpus);
        run_set(run, &run->settings, "values", dry_values_name(request->dry.values));
    } else if (!made->summary.used_cuda) {
        run->device_kind = "cpu";
    }
    if (request->recording.operators) {
        run_set(run, &run->settings, "operators", "yes");
    }
    recording_note_versions(made, run);
    recording_explain_absences(made, run);
}

status count_program(supervisor *parent, const program_request *request, const char *workload,
                     trace_counter *counter, run_record *run, failure *fault, failure *why) {
    recording made = {0};
    TRY(injection_check(why));
    status outcome = dry_recording_make(parent, &request->recording,
                                        request->dry.gpu ? &request->dry : NULL, &made, why);
    if (outcome == STATUS_OK) {
        tally_options *counting = &counter->options;
        counting->ranks_by_device = true;
        counting->windowed = request->recording.load != NULL;
        counting->from_ns = made.from_ns;
        counting->to_ns = made.to_ns < TRACE_TIME_LIMIT_NS ? made.to_ns : TRACE_TIME_LIMIT_NS;
        describe(request, &made, run);
        outcome = count_workload(counter, workload, &made.trace, run, why);
    }
    *fault = made.fault;
    trace_free(&made.trace);
    return outcome;
}
