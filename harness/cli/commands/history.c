#include <math.h>

#include "base/units.h"
#include "cli/csv_input.h"
#include "cli/table.h"
#include "cli/trends.h"
#include "history/sparkline.h"

static const cli_option options[] = {
    {"metric", "NAME", "only this metric"},
    {"branch", "NAME", "only runs of this branch"},
    {"last", "N", "only the newest N nights"},
    {"all", NULL, "every series and every step"},
    {"points", NULL, "add each series' points to the JSON"},
    {"suspects", NULL, "list RUN's times that ab should check: last good commit, name and options"},
    {"csv", "FILE", "find the steps in a CSV file's column `value`, oldest row first"},
    {"column", "NAME", "with --csv: another column"},
    {"exact", NULL, "with --csv: the values are counts, so any change is a step"},
    {0},
};

static status print_csv_steps(const double_array *values, const step_array *steps, failure *why) {
    text line = {0};
    sparkline_append(&line, values->items, values->count);
    terminal_line(TONE_PLAIN, "%s  %zu points, %zu step%s", text_string(&line), values->count,
                  steps->count, steps->count == 1 ? "" : "s");
    text_free(&line);
    text_table table = {0};
    for (size_t i = 0; i < steps->count; i++) {
        const series_step *step = &steps->items[i];
        table_put(&table, "index", ALIGN_RIGHT, TONE_PLAIN,
                  pool_format(&table.strings, "%zu", step->index));
        table_put(&table, "before", ALIGN_RIGHT, TONE_PLAIN, units_real(step->before).string);
        table_put(&table, "after", ALIGN_RIGHT, TONE_PLAIN, units_real(step->after).string);
        table_put(&table, "change", ALIGN_RIGHT, TONE_PLAIN,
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
    TRY(cli_refuse_options(
        args, (const char *[]){"metric", "branch", "last", "all", "points", "suspects", NULL},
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

static status print_set(const cli_args *args, const series_set *set, const series_query *query,
                        failure *why) {
    if (set->series.count == 0) {
        return FAIL(why, query->match || query->branch ? STATUS_BAD_INPUT : STATUS_UNAVAILABLE,
                    "no complete result is stored%s%s%s%s", query->match ? " under the name " : "",
                    query->match ? query->match : "", query->branch ? " for the branch " : "",
                    query->branch ? query->branch : "");
    }
    trend_choice choice = {cli_value(args, "metric"), cli_flag(args, "all")};
    trend_array trends;
    status outcome = trends_find(set, choice.metric, &trends, why);
    if (outcome == STATUS_OK && trends_mix_branches(&trends)) {
        terminal_warning("this history mixes several branches; --branch NAME keeps to one");
    }
    if (outcome == STATUS_OK) {
        outcome = cli_flag(args, "json")
                      ? terminal_json(
                            cli_trends_json(&trends, choice.metric, cli_flag(args, "points")), why)
                      : cli_print_trends(&trends, choice, why);
    }
    trends_free(&trends);
    return outcome;
}

static status list_series(cli_args *args, failure *why) {
    int64_t last = 0;
    TRY(cli_integer(args, "last", 1, INT32_MAX, &last, why));
    series_query query = {cli_operand(args, 0, NULL), cli_value(args, "branch"),
                          .last = (size_t)last};
    TRY(cli_open_store(args, STORE_READ, why));
    series_set set;
    status outcome = series_load(args->store, &query, &set, why);
    outcome = outcome == STATUS_OK ? print_set(args, &set, &query, why) : outcome;
    series_set_free(&set);
    return outcome;
}

static status list_suspects(cli_args *args, failure *why) {
    TRY(cli_refuse_options(args, (const char *[]){"metric", "last", "all", "points", NULL},
                           "with --suspects", why));
    run_record *run;
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &run, why));
    night_verdict verdict;
    status outcome =
        night_judge(args->store, &(night_request){run, cli_value(args, "branch")}, &verdict, why);
    outcome = outcome == STATUS_OK ? cli_print_suspects(run, &verdict, cli_flag(args, "json"), why)
                                   : outcome;
    night_verdict_free(&verdict);
    return outcome;
}

static status history(cli_args *args, failure *why) {
    if (cli_flag(args, "csv")) {
        return history_of_csv(args, why);
    }
    TRY(cli_refuse_options(args, (const char *[]){"column", "exact", "decimal-mark", NULL},
                           "without --csv", why));
    return (cli_flag(args, "suspects") ? list_suspects : list_series)(args, why);
}

const cli_command history_command = {
    .name = "history",
    .section = CLI_INSPECT,
    .operands = "[NAME] | --suspects [RUN] | --csv FILE",
    .summary = "show how results moved over the stored runs, and where they stepped",
    .details =
        "NAME is a suite, a workload, a result or a pattern, and takes in what lies below it.\n\n"
        "  kgate history mask-index --branch main\n"
        "  kgate history '*/optimized' --metric kernels\n"
        "  kgate history --suspects group:night-41 --branch main\n"
        "  kgate history --csv nightly.csv",
    .options = {options, cli_csv_options},
    .most_operands = 1,
    .run = history,
};
