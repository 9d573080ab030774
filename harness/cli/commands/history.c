#include <math.h>

#include "base/units.h"
#include "cli/csv_input.h"
#include "cli/table.h"
#include "cli/trends.h"

static const cli_option options[] = {
    {"metric", "NAME", "only this metric"},
    {"branch", "NAME", "only runs of this branch"},
    {"last", "N", "only the newest N nights"},
    {"all", NULL, "every series and every step"},
    {"points", NULL, "add each series' points to the JSON"},
    {"csv", "FILE", "find the steps in a CSV file's column `value`, oldest row first"},
    {"column", "NAME", "with --csv: another column"},
    {"exact", NULL, "with --csv: the values are counts, so any change is a step"},
    {0},
};

static status print_csv_steps(const double_array *values, const step_array *steps, failure *why) {
    text line = {0};
    cli_append_sparkline(&line, values->items, values->count);
    terminal_line(TONE_PLAIN, "%s  %zu points, %zu step%s", text_string(&line), values->count,
                  steps->count, steps->count == 1 ? "" : "s");
    text_free(&line);
    text_table table = {0};
    static const char *const headings[] = {"index", "before", "after", "change"};
    for (size_t i = 0; steps->count > 0 && i < COUNT_OF(headings); i++) {
        table_add_column(&table, headings[i], ALIGN_RIGHT);
    }
    for (size_t i = 0; i < steps->count; i++) {
        const series_step *step = &steps->items[i];
        table_add(&table, TONE_PLAIN, "%zu", step->index);
        table_add(&table, TONE_PLAIN, "%s", units_real(step->before).string);
        table_add(&table, TONE_PLAIN, "%s", units_real(step->after).string);
        table_add(&table, TONE_PLAIN, "%s",
                  isfinite(step->change) ? units_change(step->change).string : "from 0");
    }
    return table_print(&table, why);
}

static status judge_column(const cli_args *args, const double_array *values, step_array *steps,
                           failure *why) {
    bool exact = cli_flag(args, "exact");
    if (!exact && values->count < STEPS_FEWEST_POINTS) {
        return FAIL(why, STATUS_UNAVAILABLE, "finding steps needs at least %d values; %s has %zu",
                    STEPS_FEWEST_POINTS, cli_value(args, "csv"), values->count);
    }
    TRY((exact ? steps_find_exact : steps_find)(values->items, values->count, steps, why));
    if (!cli_flag(args, "json")) {
        return print_csv_steps(values, steps, why);
    }
    json_t *array = json_array();
    for (size_t i = 0; i < steps->count; i++) {
        json_array_append_new(array, cli_step_json(&steps->items[i]));
    }
    return terminal_json(json_pack("{sI so}", "points", (json_int_t)values->count, "steps", array),
                         why);
}

static status history_of_csv(const cli_args *args, failure *why) {
    if (args->operands.count > 0) {
        return FAIL(why, STATUS_BAD_INPUT, "history takes a result's name or --csv, not both");
    }
    TRY(cli_refuse_options(args,
                           (const char *[]){"metric", "branch", "last", "all", "points", NULL},
                           "with --csv", why));
    const char *column = cli_value(args, "column");
    csv_request request = {{column ? column : "value"}, .positive = !cli_flag(args, "exact")};
    csv_table table;
    step_array steps = {0};
    status outcome = cli_read_csv(args, cli_value(args, "csv"), request, &table, why);
    if (outcome == STATUS_OK) {
        outcome = judge_column(args, &table.columns[0], &steps, why);
    }
    ARRAY_FREE(&steps);
    csv_table_free(&table);
    return outcome;
}

/* Refuses a request that finds nothing, and warns when a series hops between branches. */
static status check_series(const series_set *set, const series_query *query, const char *metric,
                           failure *why) {
    bool has_metric = !metric;
    bool mixed = false;
    for (size_t i = 0; i < set->series.count; i++) {
        const metric_series *series = &set->series.items[i];
        has_metric |= string_equal(metric, series->metric);
        for (size_t at = 1; !mixed && at < series->points.count; at++) {
            mixed = !string_equal(series->points.items[at].run->branch,
                                  series->points.items[0].run->branch);
        }
    }
    if (set->series.count == 0) {
        return FAIL(why, query->match || query->branch ? STATUS_BAD_INPUT : STATUS_UNAVAILABLE,
                    "no complete result is stored%s%s%s%s", query->match ? " under the name " : "",
                    query->match ? query->match : "", query->branch ? " for the branch " : "",
                    query->branch ? query->branch : "");
    }
    if (!has_metric) {
        return FAIL(why, STATUS_BAD_INPUT, "no result here has a metric '%s'; --all lists them",
                    metric);
    }
    if (mixed) {
        terminal_warning("this history mixes several branches; --branch NAME keeps to one");
    }
    return STATUS_OK;
}

static status print_set(const cli_args *args, const series_set *set, failure *why) {
    trends_view view = {cli_value(args, "metric"), cli_flag(args, "all"), cli_flag(args, "points")};
    trend_array trends;
    status outcome = trends_find(set, view.metric, &trends, why);
    if (outcome == STATUS_OK) {
        outcome = cli_flag(args, "json") ? terminal_json(cli_trends_json(&trends, view), why)
                                         : cli_print_trends(&trends, view, why);
    }
    trends_free(&trends);
    return outcome;
}

static status history(cli_args *args, failure *why) {
    if (cli_flag(args, "csv")) {
        return history_of_csv(args, why);
    }
    TRY(cli_refuse_options(args, (const char *[]){"column", "exact", "decimal-mark", NULL},
                           "without --csv", why));
    int64_t last = 0;
    TRY(cli_integer(args, "last", 1, INT32_MAX, &last, why));
    series_query query = {.match = cli_operand(args, 0, NULL),
                          .and_below = true,
                          .branch = cli_value(args, "branch"),
                          .last = (size_t)last};
    run_store *store = NULL;
    TRY(store_open(cli_store_path(args), STORE_READ, &store, why));
    series_set set;
    status outcome = series_load(store, &query, &set, why);
    store_close(store);
    if (outcome == STATUS_OK) {
        outcome = check_series(&set, &query, cli_value(args, "metric"), why);
    }
    if (outcome == STATUS_OK) {
        outcome = print_set(args, &set, why);
    }
    series_set_free(&set);
    return outcome;
}

const cli_command history_command = {
    .name = "history",
    .section = CLI_INSPECT,
    .operands = "[NAME] | --csv FILE",
    .summary = "show how results moved over the stored runs, and where they stepped",
    .details =
        "NAME is a suite, a workload, a result or a pattern, and takes in what lies below it.\n\n"
        "  kgate history mask-index --branch main\n"
        "  kgate history '*/optimized' --metric kernels\n"
        "  kgate history --csv nightly.csv",
    .options = {options, cli_csv_options},
    .most_operands = 1,
    .run = history,
};
