#include "gate/accept/accept.h"

#include <math.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "gate/check.h"

enum { MOST_LISTED = 40 };

static const cli_option options[] = {
    {"out", "FILE", "the rule file (default: the device's or the workload's, in baselines/)",
     .output = true},
    {"loosen", NULL, "allow limits to rise or to go away; needs --reason", false},
    {"reason", "TEXT", "why; it is kept with the loosened rules", false},
    {"metric", "NAME", "accept only this count", true},
    {"steps", "RANGE", "the range that traces hold any number of (default ProfilerStep)", false},
    {"harmless", "FILE:LINE", "a dry run may guess at this line: the work is the same either way",
     true},
    {0},
};

static void print_change(const accept_change *change) {
    text line = {0};
    if (!change->metric) {
        text_append(&line, change->cause);
    } else if (isnan(change->to)) {
        text_format(&line, "%s is no longer measured", change->metric);
    } else {
        gate_append_change(&(gate_change){change->metric, change->from, change->to}, change->metric,
                           &line);
        text_format(&line, "%s%s", change->cause ? " " : "", change->cause ? change->cause : "");
    }
    terminal_print(change->loosens ? TONE_BAD : TONE_GOOD, change->loosens ? "looser " : "tighter");
    terminal_line(TONE_PLAIN, " %s: %s", change->title, text_string(&line));
    text_free(&line);
}

static void print_read(const accept_read *read) {
    short_text count = units_count(read->reads);
    if (!read->guess) {
        terminal_line(TONE_PLAIN, "unknown reads: %s from %s", count.string, read->place);
    } else if (read->harmless) {
        terminal_line(TONE_PLAIN, "harmless guess at %s", read->place);
    } else {
        terminal_line(TONE_WARNING,
                      "guess at %s: no gate passes until you record with --values all, or accept "
                      "with --harmless %s",
                      read->place, read->place);
    }
}

static void print_outcome(const accept_outcome *outcome, const run_record *run, bool refused) {
    const char *label = string_equal(run->device_kind, "dry") ? " for a dry run" : "";
    size_t listed = 0;
    for (int pass = 0; pass < (refused ? 1 : 2); pass++) {
        for (size_t i = 0; i < outcome->changes.count; i++) {
            if (outcome->changes.items[i].loosens == (pass == 0) && ++listed <= MOST_LISTED) {
                print_change(&outcome->changes.items[i]);
            }
        }
    }
    if (listed > MOST_LISTED) {
        terminal_line(TONE_FAINT, "and %zu more; --json lists them", listed - MOST_LISTED);
    }
    for (size_t i = 0; !refused && i < outcome->reads.count && i < MOST_LISTED; i++) {
        print_read(&outcome->reads.items[i]);
    }
    for (size_t i = 0; !refused && i < outcome->files.count; i++) {
        const accept_file *file = &outcome->files.items[i];
        if (file->written) {
            terminal_line(TONE_PLAIN, "wrote %s%s: %zu rule%s added, %zu updated, %zu removed",
                          file->path, label, file->added, file->added == 1 ? "" : "s",
                          file->updated, file->removed);
        } else if (file->unchanged > 0) {
            terminal_line(TONE_PLAIN, "%s already holds these counts%s", file->path, label);
        }
    }
}

static json_t *outcome_json(const accept_outcome *outcome, const run_record *run, bool refused) {
    json_t *files = json_array();
    for (size_t i = 0; i < outcome->files.count; i++) {
        const accept_file *file = &outcome->files.items[i];
        json_array_append_new(
            files, json_pack("{so sb sI sI sI sI}", "path", json_from_string(file->path), "written",
                             file->written, "added", (json_int_t)file->added, "updated",
                             (json_int_t)file->updated, "removed", (json_int_t)file->removed,
                             "unchanged", (json_int_t)file->unchanged));
    }
    json_t *changes = json_array();
    for (size_t i = 0; i < outcome->changes.count; i++) {
        const accept_change *change = &outcome->changes.items[i];
        json_array_append_new(
            changes,
            json_pack("{so so so so sb so}", "title", json_from_string(change->title), "metric",
                      json_from_string(change->metric), "before", json_from_number(change->from),
                      "after", json_from_number(change->to), "loosens", change->loosens, "cause",
                      json_from_string(change->cause)));
    }
    json_t *reads = json_array();
    for (size_t i = 0; i < outcome->reads.count; i++) {
        const accept_read *read = &outcome->reads.items[i];
        json_array_append_new(reads,
                              json_pack("{so so sb sb}", "place", json_from_string(read->place),
                                        "reads", json_from_number(read->reads), "guess",
                                        read->guess, "harmless", read->harmless));
    }
    return json_pack("{sI sb so so so}", "run", (json_int_t)run->id, "accepted", !refused, "files",
                     files, "changes", changes, "unknown_reads", reads);
}

static status accept_and_print(const cli_args *args, accept_request *request, failure *why) {
    TRY(cli_values(args, "metric", &request->metrics, why));
    TRY(cli_values(args, "harmless", &request->harmless, why));
    accept_outcome outcome;
    status accepted = accept_run(request, &outcome, why);
    bool refused = accepted != STATUS_OK;
    if (!refused || accepted == STATUS_FAILED) {
        if (cli_flag(args, "json")) {
            accepted = status_worse(
                accepted, terminal_json(outcome_json(&outcome, request->run, refused), why));
        } else {
            print_outcome(&outcome, request->run, refused);
        }
    }
    accept_outcome_free(&outcome);
    return accepted;
}

static status run_accept(cli_args *args, failure *why) {
    accept_request request = {NULL, cli_value(args, "out"), cli_value(args, "reason"),
                              cli_value(args, "steps")};
    bool has_reason = request.reason && request.reason[strspn(request.reason, " \t\r\n")];
    if (cli_flag(args, "loosen") && !has_reason) {
        return FAIL(why, STATUS_BAD_INPUT, "--loosen needs --reason TEXT, to say why");
    }
    if (request.reason && !cli_flag(args, "loosen")) {
        return FAIL(why, STATUS_BAD_INPUT, "--reason goes with --loosen");
    }
    if (string_equal(request.out, "-")) {
        return FAIL(why, STATUS_BAD_INPUT, "--out needs a file, since accept edits it in place");
    }
    run_record *run;
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &run, why));
    request.run = run;
    status outcome = accept_and_print(args, &request, why);
    ARRAY_FREE(&request.metrics);
    ARRAY_FREE(&request.harmless);
    return outcome;
}

const cli_command accept_command = {
    .name = "accept",
    .section = CLI_JUDGE,
    .operands = "[RUN]",
    .summary = "write a run's counts as rules",
    .details =
        "Each exact count becomes a maximum. A suite's go to the device's file, such as\n"
        "baselines/cpu.yml, and a workload's to its own; kgate gate finds both. Rules that you\n"
        "wrote, comments, and what was accepted for other suites and sizes stay as they are.\n"
        "A run that would loosen a limit is refused with status 1, unless --loosen is given.\n"
        "So is a run with a wrong output; an incomplete one is refused with status 3.\n"
        "\n"
        "  kgate accept --steps decode\n"
        "  kgate accept --loosen --reason 'the new norm needs one more launch'",
    .options = {options},
    .most_operands = 1,
    .run = run_accept,
};
