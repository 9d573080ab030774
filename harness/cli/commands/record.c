#include "cli/recording.h"
#include "cli/storing.h"
#include "cli/tracing.h"

typedef struct {
    text name;
    trace_counter counter;
    run_record run;
} record_job;

static status record(const cli_args *args, record_job *job, failure *why) {
    if (!args->program || !args->program[0]) {
        return FAIL(why, STATUS_BAD_INPUT, "record needs a program: kgate record -- COMMAND...");
    }
    program_request request;
    TRY(cli_read_recording(args, &request, &job->name, why));
    TRY(cli_tracing_begin(args, &job->counter, why));
    TRY(cli_begin_run(args, "record", &job->run, why));
    supervisor parent;
    failure fault;
    supervisor_begin(&parent);
    status outcome = count_program(&parent, &request, text_string(&job->name), &job->counter,
                                   &job->run, &fault, why);
    /* A program that was passed the signal has had the last word on it. */
    supervisor_end(&parent, outcome != STATUS_OK);
    TRY(outcome);
    TRY(count_finish(&job->counter, why));
    TRY(cli_store_run(args, &job->run, why));
    TRY(cli_print_run(args, &job->run, why));
    return fault.message[0] ? FAIL(why, STATUS_UNAVAILABLE, "%s; run %lld is stored as incomplete",
                                   fault.message, (long long)job->run.id)
                            : STATUS_OK;
}

static status run(cli_args *args, failure *why) {
    record_job job = {0};
    status outcome = record(args, &job, why);
    count_free(&job.counter);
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
        "total and in each NVTX range. --device dry needs no GPU: it stands in for one, and\n"
        "gives counts but no times. Otherwise, with no GPU, only ranges are recorded.\n"
        "The program's input, output and signals pass through. A program that fails is\n"
        "stored as incomplete, and kgate exits with 3.\n"
        "\n"
        "  kgate record --device dry -- python3 serve.py\n"
        "  kgate record --skip step:2 -- python3 train.py\n"
        "  kgate record --ready 'curl -sf localhost:8000/health' --load ./requests.sh \\\n"
        "      -- vllm serve MODEL",
    .options = {cli_recording_options, cli_tracing_options, cli_storing_options},
    .takes_program = true,
    .run = run,
};
