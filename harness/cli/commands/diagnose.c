#include "diagnose/diagnose.h"

#include "base/units.h"
#include "cli/run_json.h"
#include "cli/run_text.h"
#include "cli/storing.h"
#include "cli/terminal.h"

enum { DEFAULT_TOP = 10 };

static const cli_option options[] = {
    {"match", "PATTERN", "only these results; * stays within one level and ** crosses levels"},
    {"top", "N", "how many findings to print (default: 10; the JSON has all)"},
    {0},
};

static const run_result *result_of(const run_record *run, const run_finding *finding) {
    return &run->results.items[finding->result];
}

static status select_findings(run_record *run, const char *match, failure *why) {
    bool matched = !match;
    bool traced = false;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        matched = matched || glob_match_levels(match, result->name);
        traced |=
            result_find_metric(result, "host_time_ns") || result_find_metric(result, "kernels");
    }
    traced &= run->subjects.count != 1 || run->subjects.items[0].kind != SUBJECT_BENCHMARK;
    if (!matched) {
        return FAIL(why, STATUS_BAD_INPUT, "no result of the run matches '%s'", match);
    }
    if (!traced && run->findings.count == 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "the run holds no trace to diagnose");
    }
    size_t kept = 0;
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *finding = &run->findings.items[i];
        if (finding->result < run->results.count &&
            (!match || finding->blind || glob_match_levels(match, result_of(run, finding)->name))) {
            run->findings.items[kept++] = *finding;
        }
    }
    run->findings.count = kept;
    ARRAY_SORT(&run->findings, finding_compare);
    return STATUS_OK;
}

static json_t *finding_json(const run_record *run, const run_finding *finding) {
    const run_result *result = result_of(run, finding);
    if (finding->blind) {
        return json_pack("{s:o, s:o, s:o}", "rule", json_from_string(finding->rule), "name",
                         json_from_string(result->subject), "reason",
                         json_from_string(finding->evidence));
    }
    text title = {0};
    result_append_title(run, result, &title);
    json_t *entry = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:I, s:o, s:o, s:o}", "rule",
        json_from_string(finding->rule), "name", json_from_string(result->name), "title",
        json_from_string(text_string(&title)), "rank", cli_rank_json(result->rank), "op",
        json_from_string(finding->op), "source", json_from_string(finding->source), "evidence",
        json_from_string(finding->evidence), "events", (json_int_t)finding->events, "cost_ns",
        json_from_number(finding->cost_ns), "remedy", json_from_string(finding->remedy), "suite",
        json_from_string(finding->suite));
    text_free(&title);
    return entry;
}

static status print_json(const run_record *run, failure *why) {
    json_t *findings = json_array();
    json_t *unchecked = json_array();
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *finding = &run->findings.items[i];
        json_array_append_new(finding->blind ? unchecked : findings, finding_json(run, finding));
    }
    return terminal_json(
        json_pack("{s:I, s:b, s:{s:o, s:o}, s:o, s:o}", "run", (json_int_t)run->id, "complete",
                  run->complete, "device", "kind", json_from_string(run->device_kind), "name",
                  json_from_string(run->device_name), "findings", findings, "unchecked", unchecked),
        why);
}

static void print_finding(const run_record *run, size_t position, size_t number) {
    const run_finding *finding = &run->findings.items[position];
    text title = {0};
    result_append_title(run, result_of(run, finding), &title);
    terminal_print(TONE_STRONG, "%zu. %s", number, finding->rule);
    terminal_print(TONE_PLAIN, " in %s", text_string(&title));
    /* What ran beside other work costs nothing here, and may once that is faster. */
    terminal_line(TONE_WARNING, finding->cost_ns > 0 ? ": about %s" : "%.0s",
                  units_duration(finding->cost_ns).string);
    text_free(&title);
    if (finding->op || finding->source) {
        terminal_line(TONE_PLAIN, "   %s%s%s", finding->op ? finding->op : "",
                      finding->op && finding->source ? " at " : "",
                      finding->source ? finding->source : "");
    }
    terminal_line(TONE_PLAIN, "   %s", finding->evidence);
    for (size_t i = 0; i < position; i++) {
        if (!run->findings.items[i].blind &&
            string_equal(run->findings.items[i].rule, finding->rule)) {
            return;
        }
    }
    terminal_line(TONE_GOOD, "   %s", finding->remedy);
    if (finding->suite) {
        terminal_line(TONE_FAINT, "   To see the fix at work: kgate run %s", finding->suite);
    }
}

static void print_blind_rules(const run_record *run) {
    text rules = {0};
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *finding = &run->findings.items[i];
        if (finding->blind && !strstr(text_string(&rules), finding->rule)) {
            text_format(&rules, "%s%s", rules.length > 0 ? ", " : "", finding->rule);
        }
    }
    if (rules.length > 0) {
        terminal_line(TONE_FAINT, "Could not look in this trace (--json says why): %s",
                      text_string(&rules));
    }
    text_free(&rules);
}

static void print_text(const run_record *run, size_t top) {
    size_t found = 0;
    if (string_equal(run->device_kind, "dry")) {
        terminal_line(TONE_FAINT,
                      "Dry run: no time was measured, so findings are ranked by count.");
        terminal_line(TONE_PLAIN, "%s", "");
    }
    for (size_t i = 0; i < run->findings.count; i++) {
        if (!run->findings.items[i].blind && ++found <= top) {
            print_finding(run, i, found);
            terminal_line(TONE_PLAIN, "%s", "");
        }
    }
    if (found == 0) {
        terminal_line(TONE_PLAIN, "The rules that could look found no cause of slowness.");
    } else if (found > top) {
        terminal_line(TONE_PLAIN, "%zu cheaper findings are not shown: see --top.", found - top);
    }
    if (found > 0 && string_equal(run->device_kind, "cpu")) {
        terminal_line(TONE_FAINT, "Costs are CPU times; a GPU would rank them differently.");
    }
    print_blind_rules(run);
}

static status diagnose(cli_args *args, failure *why) {
    int64_t top = DEFAULT_TOP;
    TRY(cli_integer(args, "top", 1, INT32_MAX, &top, why));
    run_record *run;
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &run, why));
    TRY(select_findings(run, cli_value(args, "match"), why));
    cli_print_warnings(run);
    if (cli_flag(args, "json")) {
        return print_json(run, why);
    }
    print_text(run, (size_t)top);
    return STATUS_OK;
}

const cli_command diagnose_command = {
    .name = "diagnose",
    .section = CLI_INSPECT,
    .operands = "[RUN]",
    .summary = "list known causes of slowness, costliest first",
    .details =
        "Each finding gives the range, the operator and source line where the trace has them,\n"
        "the evidence, an estimated cost and a remedy. A rule that could not look says so.",
    .options = {options},
    .most_operands = 1,
    .run = diagnose,
};
