#include "ab/programs.h"

#include "base/clock.h"

#define WORKER_GRACE_NS (10 * NS_PER_SECOND)

/* One run of one side: untraced, or into `made`. */
typedef struct {
    ab_side side;
    const char *output;
    injection_depth depth;
    recording *made;
    int64_t steps; /* of a program that stays alive */
    double elapsed_ns;
} single_run;

const char *programs_title(ab_side side) {
    return side == SIDE_A ? "command A" : "command B";
}

status programs_enter(const ab_programs *programs, ab_side side, const step_channel *channel,
                      side_visit *visit, text *script, failure *why) {
    TRY(visit_begin(programs->places[side], programs->watched, visit, why));
    const char *prepare = visit_word(visit, programs->prepare);
    const char *const *words = programs->words ? visit_words(visit, programs->words) : NULL;
    TRY(visit_check_memory(visit, why));
    if (channel) {
        channel_append_exports(channel, script);
    }
    text_append(script, words ? "exec" : programs->commands[side]);
    for (; words && *words; words++) {
        text_append(script, " ");
        text_append_shell_word(script, *words);
    }
    if (prepare) {
        TRY(bench_run_shell(programs->bench, prepare, NULL, "--prepare", why));
        TRY(bench_set_aside(programs->bench, why));
    }
    return script->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

/* What a command leaves in the background is its work too, and would slow the next run. */
static status run_untraced(ab_bench *bench, const char *script, single_run *run, failure *why) {
    const char *title = programs_title(run->side);
    TRY(bench_run_shell(bench, script, run->output, title, why));
    const child_process *shell = &bench->parent.helper;
    run->elapsed_ns = (double)(shell->ended_ns - shell->started_ns);
    if (supervisor_wait_for_all(&bench->parent, clock_now_ns())) {
        return STATUS_OK;
    }
    int64_t grace_ends_ns = clock_now_ns() + WORKER_GRACE_NS;
    if (supervisor_wait_for_all(&bench->parent, grace_ends_ns < bench->deadline_ns
                                                    ? grace_ends_ns
                                                    : bench->deadline_ns)) {
        run->elapsed_ns = (double)(clock_now_ns() - shell->started_ns);
        return STATUS_OK;
    }
    return bench->parent.signal || clock_now_ns() < grace_ends_ns
               ? bench_give_up(bench, title, why)
               : FAIL(why, STATUS_UNAVAILABLE,
                      "%s left processes running, so its work has no end to time; start servers "
                      "with --setup",
                      title);
}

static status run_traced(ab_bench *bench, const char *script, single_run *run, failure *why) {
    recording *made = run->made;
    const char *words[] = {"/bin/sh", "-c", script, NULL};
    recording_request request = {
        .program = bench_request(bench, words, NULL),
        .depth = run->depth,
        .grace_ns = WORKER_GRACE_NS,
        .deadline_ns = bench->deadline_ns,
    };
    TRY(recording_make(&bench->parent, &request, made, why));
    if (!made->timed_out && child_check(&bench->parent.recipient, programs_title(run->side),
                                        &made->fault) != STATUS_OK) {
        quote_last_line(bench->errors.string, &made->fault);
    }
    return bench->parent.signal ? FAIL(why, STATUS_UNAVAILABLE, "interrupted") : STATUS_OK;
}

static status run_script(ab_bench *bench, const char *script, single_run *run, failure *why) {
    return (run->made ? run_traced : run_untraced)(bench, script, run, why);
}

static status run_steps(const ab_programs *programs, step_channel *channel, const char *script,
                        single_run *run, failure *why) {
    step_driver driver = {channel, run->made ? programs->warmups : 0, run->steps};
    TRY(driver_start(&driver, why));
    status outcome = run_script(programs->bench, script, run, why);
    failure unsaid;
    status driven = driver_finish(&driver, &unsaid);
    if (outcome != STATUS_OK || (run->made && run->made->fault.message[0])) {
        return outcome;
    }
    if (driven != STATUS_OK) {
        return FAIL(why, driven, "%s: %s", programs_title(run->side), unsaid.message);
    }
    return run->made ? driver_mark_steps(&driver, &run->made->trace, why) : STATUS_OK;
}

static status run_once(const ab_programs *programs, single_run *run, failure *why) {
    ab_bench *bench = programs->bench;
    step_channel channel = {0};
    side_visit visit = {0};
    text script = {0};
    status outcome = STATUS_OK;
    if (programs->alive) {
        outcome = channel_open(path_join(bench->folder.string, "once").string, &channel, why);
    }
    if (outcome == STATUS_OK) {
        outcome = programs_enter(programs, run->side, programs->alive ? &channel : NULL, &visit,
                                 &script, why);
    }
    if (outcome == STATUS_OK) {
        outcome = programs->alive ? run_steps(programs, &channel, text_string(&script), run, why)
                                  : run_script(bench, text_string(&script), run, why);
    }
    visit_end(&visit);
    text_free(&script);
    channel_close(&channel);
    return outcome;
}

status programs_run(const ab_programs *programs, ab_side side, const char *output, failure *why) {
    return run_once(programs, &(single_run){side, output, .steps = 1}, why);
}

status programs_record(const ab_programs *programs, ab_side side, injection_depth depth,
                       recording *made, failure *why) {
    *made = (recording){0};
    return run_once(programs, &(single_run){side, NULL, depth, made, DRIVEN_STEPS}, why);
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
    failure_set(why, "%s completed no NVTX range named '%s'%s", programs_title(side),
                programs->range, text_string(&known));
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

status programs_range_time(const ab_programs *programs, ab_side side, event_trace *trace,
                           double *time_ns, failure *why) {
    tally_options counting = *programs->counting;
    counting.subject = "ab";
    counting.ranks_by_device = false;
    run_record run;
    run_init(&run, "ab");
    status outcome = tally_trace(trace, &counting, &run, why);
    outcome = outcome == STATUS_OK ? find_range_time(programs, side, &run, time_ns, why) : outcome;
    run_free(&run);
    return outcome;
}

status programs_check_whole(const ab_programs *programs, ab_side side, const recording *made,
                            failure *why) {
    if (made->timed_out) {
        return bench_give_up(programs->bench, programs_title(side), why);
    }
    if (made->fault.message[0]) {
        *why = made->fault;
        return child_found_no_command(&programs->bench->parent.recipient) ? STATUS_BAD_INPUT
                                                                          : STATUS_UNAVAILABLE;
    }
    if (made->trace.losses.count > 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s: %s", programs_title(side),
                    names_string(&made->trace.names, made->trace.losses.items[0]));
    }
    return STATUS_OK;
}

static status time_range(const ab_programs *programs, ab_side side, recording *made,
                         double *time_ns, failure *why) {
    TRY(programs_record(programs, side, INJECT_RANGES, made, why));
    TRY(programs_check_whole(programs, side, made, why));
    return programs_range_time(programs, side, &made->trace, time_ns, why);
}

status programs_measure(void *programs, ab_side side, double *time_ns, failure *why) {
    const ab_programs *both = programs;
    if (!both->range) {
        single_run whole = {side};
        status outcome = run_once(both, &whole, why);
        *time_ns = whole.elapsed_ns;
        return outcome;
    }
    recording made = {0};
    status outcome = time_range(both, side, &made, time_ns, why);
    trace_free(&made.trace);
    return outcome;
}
