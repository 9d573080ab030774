#include "ab/programs.h"

#include <errno.h>

#include "base/clock.h"

#define WORKER_GRACE_NS (10 * NS_PER_SECOND)

static const char *title_of(ab_side side) {
    return side == SIDE_A ? "command A" : "command B";
}

static status prepare(const ab_programs *programs, failure *why) {
    return programs->prepare
               ? bench_run_shell(programs->bench, programs->prepare, NULL, "--prepare", why)
               : STATUS_OK;
}

static status run_side(const ab_programs *programs, ab_side side, const char *output,
                       failure *why) {
    TRY(prepare(programs, why));
    return bench_run_shell(programs->bench, programs->commands[side], output, title_of(side), why);
}

status programs_record(const ab_programs *programs, ab_side side, injection_depth depth,
                       recording *made, failure *why) {
    ab_bench *bench = programs->bench;
    *made = (recording){0};
    TRY(prepare(programs, why));
    TRY(bench_set_aside(bench, why));
    const char *words[] = {"/bin/sh", "-c", programs->commands[side], NULL};
    recording_request request = {
        .program = bench_request(bench, words, NULL),
        .depth = depth,
        .grace_ns = WORKER_GRACE_NS,
        .deadline_ns = bench->deadline_ns,
    };
    TRY(recording_make(&bench->parent, &request, made, why));
    if (!made->timed_out &&
        child_check(&bench->parent.recipient, title_of(side), &made->fault) != STATUS_OK) {
        bench_quote_errors(bench, &made->fault);
    }
    return bench->parent.signal ? FAIL(why, STATUS_UNAVAILABLE, "interrupted") : STATUS_OK;
}

static status report_missing_range(const ab_programs *programs, ab_side side, const run_record *run,
                                   failure *why) {
    enum { MOST_LISTED = 8 };
    text known = {0};
    for (size_t i = 0, listed = 0; i < run->results.count && listed < MOST_LISTED; i++) {
        const char *range = run->results.items[i].range;
        if (range && !string_equal(range, programs->range)) {
            text_format(&known, "%s%s", listed++ == 0 ? "; it has " : ", ", range);
        }
    }
    failure_set(why, "%s completed no NVTX range named '%s'%s", title_of(side), programs->range,
                text_string(&known));
    text_free(&known);
    return STATUS_UNAVAILABLE;
}

static status find_range_time(const ab_programs *programs, ab_side side, const run_record *run,
                              double *time_ns, failure *why) {
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        const result_metric *latency = result_find_metric(result, "latency_ns");
        if (string_equal(result->range, programs->range) && latency &&
            result->whole_instances > 0) {
            /* An empty range can begin and end within one tick of the clock. */
            *time_ns = latency->value > 1 ? latency->value : 1;
            return STATUS_OK;
        }
    }
    return report_missing_range(programs, side, run, why);
}

static status time_range(const ab_programs *programs, ab_side side, recording *made,
                         run_record *run, double *time_ns, failure *why) {
    TRY(programs_record(programs, side, INJECT_RANGES, made, why));
    if (made->timed_out) {
        programs->bench->timed_out = true;
        return FAIL(why, STATUS_UNAVAILABLE, "%s ran beyond --max-time", title_of(side));
    }
    if (made->fault.message[0]) {
        *why = made->fault;
        return child_found_no_command(&programs->bench->parent.recipient) ? STATUS_BAD_INPUT
                                                                          : STATUS_UNAVAILABLE;
    }
    if (made->trace.losses.count > 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s: %s", title_of(side),
                    names_string(&made->trace.names, made->trace.losses.items[0]));
    }
    tally_options counting = *programs->counting;
    counting.subject = "ab";
    counting.ranks_by_device = false;
    TRY(tally_trace(&made->trace, &counting, run, why));
    return find_range_time(programs, side, run, time_ns, why);
}

status programs_measure(void *programs, ab_side side, double *time_ns, failure *why) {
    const ab_programs *both = programs;
    if (!both->range) {
        TRY(run_side(both, side, NULL, why));
        *time_ns = bench_elapsed_ns(both->bench);
        return STATUS_OK;
    }
    recording made = {0};
    run_record run;
    run_init(&run, "ab");
    status outcome = time_range(both, side, &made, &run, time_ns, why);
    trace_free(&made.trace);
    run_free(&run);
    return outcome;
}

static status compare_streams(FILE *a, FILE *b, bool *empty, failure *why) {
    for (long long byte = 1, line = 1;; byte++) {
        int from_a = getc_unlocked(a);
        int from_b = getc_unlocked(b);
        if (ferror(a) || ferror(b)) {
            return FAIL(why, STATUS_UNAVAILABLE, "cannot read the outputs: %s", strerror(errno));
        }
        if (from_a != from_b) {
            return FAIL(why, STATUS_FAILED,
                        "the outputs of A and B differ, first at line %lld (byte %lld)", line,
                        byte);
        }
        if (from_a == EOF) {
            *empty = byte == 1;
            return STATUS_OK;
        }
        line += from_a == '\n';
    }
}

static status compare_files(const file_path outputs[SIDE_COUNT], bool *empty, failure *why) {
    FILE *a = fopen(outputs[SIDE_A].string, "rbe");
    FILE *b = a ? fopen(outputs[SIDE_B].string, "rbe") : NULL;
    status outcome =
        b ? compare_streams(a, b, empty, why)
          : FAIL(why, STATUS_UNAVAILABLE, "cannot read the outputs: %s", strerror(errno));
    if (a) {
        fclose(a);
    }
    if (b) {
        fclose(b);
    }
    return outcome;
}

static bool names_its_arguments(const char *command) {
    static const char *const spellings[] = {"$1", "$2", "${1", "${2", "$@", "$*"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strstr(command, spellings[i])) {
            return true;
        }
    }
    return false;
}

static status ask_judge(ab_bench *bench, const char *judge, const file_path outputs[SIDE_COUNT],
                        failure *why) {
    /* After a line break or a semicolon, the paths would be a command of their own. */
    size_t length = strlen(judge);
    while (length > 0 && strchr(" \t\n;", judge[length - 1])) {
        length--;
    }
    text script = {0};
    text_append(&script, "exec >&2; ");
    text_append_bytes(&script, judge, length);
    text_append(&script, names_its_arguments(judge) ? "" : " \"$@\"");
    const char *words[] = {
        "/bin/sh", "-c", text_string(&script), "sh", outputs[SIDE_A].string, outputs[SIDE_B].string,
        NULL};
    child_request request = bench_request(bench, words, NULL);
    status outcome =
        script.exhausted ? FAIL_MEMORY(why) : bench_run(bench, &request, "--check-with", why);
    text_free(&script);
    if (outcome == STATUS_UNAVAILABLE && !bench->parent.signal && bench_exit_code(bench) > 0) {
        failure_prefix(why, "the outputs of A and B were rejected");
        return STATUS_FAILED;
    }
    return outcome;
}

status programs_check(const ab_programs *programs, const char *judge, bool *empty, failure *why) {
    file_path outputs[SIDE_COUNT];
    *empty = false;
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        TRY(path_format(&outputs[side], why, "%s/%s.out", programs->bench->folder.string,
                        ab_side_name(side)));
        TRY(run_side(programs, side, outputs[side].string, why));
    }
    return judge ? ask_judge(programs->bench, judge, outputs, why)
                 : compare_files(outputs, empty, why);
}
