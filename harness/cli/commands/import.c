#include "import/import.h"

#include "cli/storing.h"
#include "cli/tracing.h"

static const cli_option options[] = {
    {"name", "WORKLOAD", "what the results are called (default: from the file's name)", false},
    {"higher-is-better", "MEASURE", "for a Bencher measure whose name does not say so", true},
    {0},
};

typedef struct {
    trace_counter counter;
    run_record run;
    string_array higher_is_better;
} import_state;

static status take_trace(void *context, const trace_part *part, event_trace *trace, failure *why) {
    import_state *state = context;
    return count_add(&state->counter, part, trace, &state->run, why);
}

static status import_and_store(const cli_args *args, import_state *state, failure *why) {
    const char *name = cli_value(args, "name");
    if (name) {
        TRY(count_check_name(name, why));
    }
    TRY(cli_tracing_begin(args, &state->counter, why));
    TRY(cli_values(args, "higher-is-better", &state->higher_is_better, why));
    TRY(cli_begin_run(args, "import", &state->run, why));
    import_request request = {.paths = &args->operands,
                              .name = name,
                              .options = &state->counter.options,
                              .options_given = state->counter.options_given,
                              .higher_is_better = &state->higher_is_better,
                              .take = take_trace,
                              .context = state};
    TRY(import_files(&request, &state->run, why));
    if (!state->run.traced && (state->counter.options_given || state->counter.writer)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--threads, --skip, --fold, --ignore and --trace-out need a trace, and these "
                    "are finished results");
    }
    TRY(count_finish(&state->counter, why));
    TRY(cli_store_run(args, &state->run, why));
    return cli_print_run(args, &state->run, why);
}

static status run_import(cli_args *args, failure *why) {
    import_state state = {0};
    status outcome = import_and_store(args, &state, why);
    count_free(&state.counter);
    run_free(&state.run);
    ARRAY_FREE(&state.higher_is_better);
    return outcome;
}

const cli_command import_command = {
    .name = "import",
    .section = CLI_MEASURE,
    .operands = "FILE...",
    .summary = "store one run from existing traces or benchmark results",
    .details =
        "Reads traces of PyTorch, Nsight Systems, ONNX Runtime, rocprofv3 and --trace-out, and\n"
        "results of vLLM, SGLang and other benchmark tools. Format and gzip are detected. FILE\n"
        "may be - for standard input. Several traces, or a folder, are the ranks of one job.\n"
        "\n"
        "A trace that has lost events is stored as incomplete: no gate passes on it.\n"
        "\n"
        "  kgate import --name train --skip ProfilerStep:1 trace.json.gz\n"
        "  kgate import --name serve --fold 'request=request_*' traces/",
    .options = {options, cli_tracing_options, cli_storing_options, cli_date_options},
    .fewest_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run_import,
};
