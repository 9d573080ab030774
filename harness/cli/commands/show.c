#include "cli/run_json.h"
#include "cli/run_text.h"
#include "cli/storing.h"
#include "cli/work_tables.h"
#include "result/spelling.h"

enum { TOP_KERNELS = 5, TOP_ROWS = 20, MOST_TOP = 100000 };

static const cli_option options[] = {
    {"match", "PATTERN", "only these results; * stays within one level and ** crosses levels"},
    {"by", "operator|kernel|source", "where the work and the time went, costliest first"},
    {"range", "NAME", "break down this range, and not the whole or the step"},
    {"all", NULL, "every range, rank and metric, whole kernel names and the environment"},
    {"top", "N", "how many kernels to list (default: 5), or rows of --by (default: 20)"},
    {"samples", NULL, "add each result's raw latency samples to the JSON"},
    {"kernels", NULL, "add each result's kernels to the JSON"},
    {0},
};

typedef struct {
    const char *match, *range;
    bool all, json;
    work_grouping by; /* GROUPINGS for none */
    int64_t top;      /* -1 for the default */
    text steady_range;
} show_request;

static bool is_matched(const show_request *request, const run_result *result) {
    const char *range = request->range;
    return (!request->match || glob_match_levels(request->match, result->name)) &&
           (!range || string_equal(result->range, range) || string_equal(result->name, range) ||
            string_equal(result->range, text_string(&request->steady_range)));
}

/* Which results are broken down. */
static bool is_chosen(const show_request *request, const run_result *result) {
    return result->rank == NO_RANK && is_matched(request, result) &&
           (request->match || request->range || !result->range);
}

static size_t top_or(const show_request *request, size_t fallback) {
    return request->top >= 0                      ? (size_t)request->top
           : request->all && fallback == TOP_ROWS ? SIZE_MAX
                                                  : fallback;
}

static status check_choice(const run_record *run, const show_request *request, failure *why) {
    bool found = !request->match && !request->range;
    for (size_t i = 0; !found && i < run->results.count; i++) {
        found = is_matched(request, &run->results.items[i]);
    }
    return found ? STATUS_OK
                 : FAIL(why, STATUS_BAD_INPUT, "no %s of run %lld matches '%s'",
                        request->range ? "range" : "result", (long long)run->id,
                        request->range ? request->range : request->match);
}

static status print_rows_json(const run_record *run, const show_request *request, failure *why) {
    work_rows rows = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < run->results.count; i++) {
        fits = !is_chosen(request, &run->results.items[i]) ||
               work_rows_add(&rows, &run->results.items[i], request->by);
    }
    work_rows_sort(&rows);
    json_t *array = json_array();
    for (size_t i = 0; i < rows.count && i < top_or(request, SIZE_MAX); i++) {
        json_array_append_new(array, cli_row_json(&rows.items[i], request->by));
    }
    work_rows_free(&rows);
    json_t *object = cli_run_heading_json(run);
    json_put(object, "by", json_string(grouping_names[request->by]));
    json_put(object, "rows", array);
    if (!fits) {
        json_decref(object);
        return FAIL_MEMORY(why);
    }
    return terminal_json(object, why);
}

static status print_breakdown(const run_lookup *lookup, const run_result *result,
                              const show_request *request, failure *why) {
    const run_record *run = lookup->run;
    if (request->by != GROUPINGS) {
        return cli_print_rows(run, result, request->by, top_or(request, TOP_ROWS), request->all,
                              why);
    }
    if (request->top == 0) {
        return STATUS_OK;
    }
    const run_result *step = result->range ? NULL : lookup_step(lookup, result);
    TRY(cli_print_shapes(run, step ? step : result, why));
    TRY(cli_print_account(lookup, step && step->accounts.count > 0 ? step : result, request->all,
                          why));
    return cli_print_top_kernels(run, result, top_or(request, TOP_KERNELS), request->all, why);
}

static status print(cli_args *args, const show_request *request, failure *why) {
    run_record *run;
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &run, why));
    TRY(check_choice(run, request, why));
    cli_print_warnings(run);
    if (request->json) {
        run_json_view view = {cli_flag(args, "samples"), cli_flag(args, "kernels"), request->match};
        return request->by != GROUPINGS ? print_rows_json(run, request, why)
                                        : cli_print_run_json(run, view, why);
    }
    if (request->by != GROUPINGS) {
        cli_print_run_heading("", run);
    } else {
        TRY(cli_print_run_text(run, (run_text_view){request->all, request->match}, why));
    }
    run_lookup lookup;
    status outcome = run_lookup_build(run, &lookup, why);
    for (size_t i = 0; outcome == STATUS_OK && i < run->results.count; i++) {
        if (is_chosen(request, &run->results.items[i])) {
            outcome = print_breakdown(&lookup, &run->results.items[i], request, why);
        }
    }
    run_lookup_free(&lookup);
    return outcome;
}

static status read_request(const cli_args *args, show_request *request, failure *why) {
    *request = (show_request){cli_value(args, "match"), cli_value(args, "range"),
                              cli_flag(args, "all"), cli_flag(args, "json"), .top = -1};
    const char *by = cli_value(args, "by");
    while (request->by < GROUPINGS && !string_equal(by, grouping_names[request->by])) {
        request->by++;
    }
    if (by && request->by == GROUPINGS) {
        return FAIL(why, STATUS_BAD_INPUT, "--by must be operator, kernel or source, not '%s'", by);
    }
    if (cli_flag(args, "samples") && !request->json) {
        return FAIL(why, STATUS_BAD_INPUT, "--samples needs --json");
    }
    if (request->range && request->json && !by) {
        return FAIL(why, STATUS_BAD_INPUT, "--range with --json needs --by; or use --match");
    }
    TRY(cli_integer(args, "top", 0, MOST_TOP, &request->top, why));
    if (request->range && !range_name_today(request->range, &request->steady_range)) {
        text_append(&request->steady_range, request->range);
    }
    return STATUS_OK;
}

static status show(cli_args *args, failure *why) {
    show_request request;
    TRY(read_request(args, &request, why));
    status outcome = print(args, &request, why);
    text_free(&request.steady_range);
    return outcome;
}

const cli_command show_command = {
    .name = "show",
    .section = CLI_INSPECT,
    .operands = "[RUN]",
    .summary = "print a stored run, and where its work and time went",
    .details = "RUN is an id, a label, a group, a git commit, latest (the default) or previous.\n"
               "Put id:, label:, group:, commit:, branch: or uuid: before it to settle a doubt.",
    .options = {options},
    .most_operands = 1,
    .run = show,
};
