#include <math.h>

#include "base/files.h"
#include "cli/changes.h"
#include "cli/csv_input.h"
#include "cli/run_json.h"
#include "cli/run_text.h"
#include "gate/formats.h"
#include "gate/view.h"
#include "stats/median.h"

static const cli_option options[] = {
    {"pairs", "FILE", "judge back-to-back times from a CSV file with the columns a_ns and b_ns"},
    {"all", NULL, "every change, however small, with whole kernel names"},
    {"steps", "RANGE", "the range that traces hold any number of (default ProfilerStep)"},
    {"markdown", "FILE", "also write the changes in Markdown", .output = true},
    {0},
};

static void print_verdict(const paired_comparison *paired, double a_ns, double b_ns) {
    terminal_print(cli_verdict_tone(paired->verdict), "%s", paired_verdict_name(paired->verdict));
    terminal_print(TONE_PLAIN, ": B takes %.3f× A's time (%s)", paired->ratio,
                   units_change(paired->ratio - 1).string);
    if (isfinite(paired->high)) {
        terminal_line(TONE_PLAIN, ", 95%% interval %.3f× to %.3f×", paired->low, paired->high);
    } else {
        terminal_line(TONE_PLAIN, "; a verdict needs at least %zu pairs",
                      paired_fewest(paired->alpha));
    }
    terminal_line(TONE_FAINT, "%zu pair%s; median A %s, median B %s", paired->pairs,
                  paired->pairs == 1 ? "" : "s", units_duration(a_ns).string,
                  units_duration(b_ns).string);
}

static status judge_pairs(const cli_args *args, double_array *a, double_array *b, failure *why) {
    paired_comparison paired;
    TRY(paired_compare(a->items, b->items, a->count, PAIRED_ALPHA, &paired, why));
    double a_ns = median_sorting(a->items, a->count);
    double b_ns = median_sorting(b->items, b->count);
    if (!cli_flag(args, "json")) {
        print_verdict(&paired, a_ns, b_ns);
        return STATUS_OK;
    }
    json_t *object = cli_comparison_json(&paired);
    json_put(object, "a_ns", json_from_number(a_ns));
    json_put(object, "b_ns", json_from_number(b_ns));
    return terminal_json(object, why);
}

static status compare_pairs(const cli_args *args, failure *why) {
    csv_table table;
    csv_request request = {{"a_ns", "b_ns"}, .positive = true};
    status outcome = cli_read_csv(args, cli_value(args, "pairs"), request, &table, why);
    if (outcome == STATUS_OK) {
        outcome = judge_pairs(args, &table.columns[0], &table.columns[1], why);
    }
    csv_table_free(&table);
    return outcome;
}

static status write_markdown(const char *path, const run_changes *changes, changes_view view,
                             failure *why) {
    text line = {0};
    text_append(&line, "A is ");
    gate_append_run_name(changes->before, &line);
    text_append(&line, ", and B is ");
    gate_append_run_name(changes->after, &line);
    text page = {0};
    text_append(&page, "### kgate: what changed\n\n");
    markdown_append_text(&page, text_string(&line));
    for (size_t i = 0; i < changes->warnings.count; i++) {
        text_append(&page, "\n\nWarning: ");
        markdown_append_text(&page, changes->warnings.items[i]);
    }
    text_append(&page, "\n");
    status outcome = cli_write_changes(changes, view, &page, why);
    if (outcome == STATUS_OK) {
        outcome =
            page.exhausted ? FAIL_MEMORY(why) : file_write(path, page.bytes, page.length, why);
    }
    text_free(&line);
    text_free(&page);
    return outcome;
}

static status print_changes(const cli_args *args, const run_changes *changes, failure *why) {
    changes_view view = {.everything = cli_flag(args, "all")};
    for (size_t i = 0; i < changes->warnings.count; i++) {
        terminal_warning("%s", changes->warnings.items[i]);
    }
    if (cli_flag(args, "markdown")) {
        TRY(write_markdown(cli_value(args, "markdown"), changes, view, why));
    }
    if (cli_flag(args, "json")) {
        return terminal_json(json_pack("{so so sI so so}", "a",
                                       cli_run_heading_json(changes->before), "b",
                                       cli_run_heading_json(changes->after), "compared",
                                       (json_int_t)changes->compared, "warnings",
                                       json_from_strings(&changes->warnings), "changes",
                                       cli_changes_json(changes, view)),
                             why);
    }
    cli_print_run_heading("A: ", changes->before);
    cli_print_run_heading("B: ", changes->after);
    return cli_write_changes(changes, view, NULL, why);
}

static status compare_stored(cli_args *args, failure *why) {
    run_record *a;
    run_record *b;
    TRY(cli_load(args, cli_operand(args, 1, NULL), NULL, &b, why));
    TRY(cli_load(args, cli_operand(args, 0, NULL), b, &a, why));
    TRY(run_check_steps(b, cli_value(args, "steps"), why));
    run_changes changes;
    status outcome = runs_compare(a, b, cli_value(args, "steps"), &changes, why);
    if (outcome == STATUS_OK) {
        outcome = print_changes(args, &changes, why);
    }
    run_changes_free(&changes);
    return outcome;
}

static status compare(cli_args *args, failure *why) {
    bool of_pairs = cli_flag(args, "pairs");
    if (args->operands.count != (of_pairs ? 0 : 2)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "compare takes two runs, such as 'previous latest', or --pairs FILE");
    }
    if (of_pairs) {
        TRY(cli_refuse_options(args, (const char *[]){"all", "steps", "markdown", NULL},
                               "with --pairs", why));
        return compare_pairs(args, why);
    }
    TRY(cli_refuse_options(args, (const char *[]){"decimal-mark", NULL}, "without --pairs", why));
    return compare_stored(args, why);
}

const cli_command compare_command = {
    .name = "compare",
    .section = CLI_INSPECT,
    .operands = "RUN_A RUN_B | --pairs FILE",
    .summary = "show what changed between two runs, or judge paired times",
    .details =
        "Counts are compared exactly, worst first, with the operators, lines and kernels that\n"
        "made the difference. Times from two separate runs get no verdict, since machines drift\n"
        "between runs: use kgate ab for one.\n\n"
        "  kgate compare previous latest\n"
        "  kgate compare --pairs times.csv",
    .options = {options, cli_csv_options},
    .most_operands = 2,
    .run = compare,
};
