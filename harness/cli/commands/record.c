#include "cli/storing.h"
#include "cli/tracing.h"
#include "collect/recording.h"

static const cli_option options[] = {
    {"name", "WORKLOAD", "the name of its results (default: the program's or script's)"},
    {"ready", "COMMAND", "for a server: a shell command that succeeds once it is up"},
    {"load", "COMMAND", "for a server: a shell command that drives it; only that time counts"},
    {"ready-timeout", "DURATION", "how long to try --ready (default: 30m)"},
    {"grace", "DURATION", "how long workers get to end, and a server to stop (default: 10s)"},
    {0},
};

typedef struct {
    recording_request request;
    text name;
    cli_tracing tracing;
    run_record run;
    recording made;
} record_job;

static status read_request(const cli_args *args, recording_request *request, failure *why) {
    if (!args->program || !args->program[0]) {
        return FAIL(why, STATUS_BAD_INPUT, "record needs a program: kgate record -- COMMAND...");
    }
    double ready_timeout_seconds = 30 * 60;
    double grace_seconds = 10;
    TRY(cli_seconds(args, "ready-timeout", &ready_timeout_seconds, why));
    TRY(cli_seconds(args, "grace", &grace_seconds, why));
    *request = (recording_request){
        .program = {args->program, .output_to_errors = cli_flag(args, "json")},
        .depth = INJECT_EVERYTHING,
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

static status read_name(const cli_args *args, text *name, failure *why) {
    if (cli_value(args, "name")) {
        text_append(name, cli_value(args, "name"));
    } else {
        recording_default_name(args->program, name);
    }
    return name->exhausted ? FAIL_MEMORY(why) : cli_check_workload_name(text_string(name), why);
}

static status count_and_store(const cli_args *args, record_job *job, failure *why) {
    tally_options *counting = &job->tracing.options;
    counting->ranks_by_device = true;
    counting->windowed = job->request.load != NULL;
    counting->from_ns = job->made.from_ns;
    counting->to_ns = job->made.to_ns < TRACE_TIME_LIMIT_NS ? job->made.to_ns : TRACE_TIME_LIMIT_NS;
    if (!job->made.summary.used_cuda) {
        job->run.device_kind = "cpu";
    }
    recording_note_versions(&job->made, &job->run);
    recording_explain_absences(&job->made, &job->run);
    TRY(cli_tracing_count(&job->tracing, text_string(&job->name), &job->made.trace, &job->run,
                          why));
    TRY(cli_tracing_finish(&job->tracing, why));
    TRY(cli_store_run(args, &job->run, why));
    return cli_print_run(args, &job->run, why);
}

static status record(const cli_args *args, record_job *job, failure *why) {
    TRY(read_request(args, &job->request, why));
    TRY(read_name(args, &job->name, why));
    TRY(cli_tracing_begin(args, &job->tracing, why));
    TRY(cli_begin_run(args, "record", &job->run, why));
    TRY(injection_check(why));
    supervisor parent;
    supervisor_begin(&parent);
    status outcome = recording_make(&parent, &job->request, &job->made, why);
    /* A program that was passed the signal has had the last word on it. */
    supervisor_end(&parent, outcome != STATUS_OK);
    TRY(outcome);
    TRY(count_and_store(args, job, why));
    if (job->made.fault.message[0]) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s; run %lld is stored as incomplete",
                    job->made.fault.message, (long long)job->run.id);
    }
    return STATUS_OK;
}

static status run(cli_args *args, failure *why) {
    record_job job = {0};
    status outcome = record(args, &job, why);
    trace_free(&job.made.trace);
    cli_tracing_free(&job.tracing);
    run_free(&job.run);
    text_free(&job.name);
    return outcome;
}

const cli_command record_command = {
    .name = "record",
    .section = CLI_MEASURE,
    .operands = "-- COMMAND...",
    .summary = "trace an unmodified program and its workers, and store the counts",
    .details =
        "Counts the kernels, copies and waits of every process that the command starts, in\n"
        "total and in each NVTX range. Without a GPU it records the ranges and their times.\n"
        "The program's input, output and signals pass through. A program that fails is\n"
        "stored as incomplete, and kgate exits with 3.\n"
        "\n"
        "  kgate record --skip step:2 -- python3 train.py\n"
        "  kgate record --ready 'curl -sf localhost:8000/health' --load ./requests.sh \\\n"
        "      -- vllm serve MODEL",
    .options = {options, cli_tracing_options, cli_storing_options},
    .takes_program = true,
    .run = run,
};
