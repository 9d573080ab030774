#include "ab/alive.h"

#include "base/clock.h"

#define STOP_GRACE_NS (30 * NS_PER_SECOND)

static child_process *child_of(const ab_alive *alive, ab_side side) {
    supervisor *parent = &alive->programs->bench->parent;
    return side == SIDE_A ? &parent->recipient : &parent->helper;
}

static status check_end(const ab_alive *alive, ab_side side, failure *why) {
    const child_process *child = child_of(alive, side);
    if (child_check(child, programs_title(side), why) == STATUS_OK) {
        return STATUS_OK;
    }
    quote_last_line(alive->errors[side].string, why);
    return child_found_no_command(child) ? STATUS_BAD_INPUT : STATUS_UNAVAILABLE;
}

static status await_reply(ab_alive *alive, ab_side side, failure *why) {
    ab_bench *bench = alive->programs->bench;
    step_channel *channel = &alive->channels[side];
    for (;;) {
        bool ended = !child_of(alive, side)->running;
        if (channel_listen(channel, why) != STATUS_OK) {
            failure_prefix(why, "%s", programs_title(side));
            return STATUS_BAD_INPUT;
        }
        if (!channel_is_busy(channel)) {
            return STATUS_OK;
        }
        if (ended) {
            TRY(check_end(alive, side, why));
            return FAIL(why, STATUS_UNAVAILABLE,
                        "%s ended before it was told to stop; under --keep-alive it must take "
                        "steps for as long as it is asked, as kgate.ab_steps() does",
                        programs_title(side));
        }
        supervisor_wait(&bench->parent, child_of(alive, side), clock_now_ns());
        if (bench->parent.signal || clock_now_ns() >= bench->deadline_ns) {
            return bench_give_up(bench, programs_title(side), why);
        }
    }
}

static status start_side(ab_alive *alive, ab_side side, failure *why) {
    const ab_programs *programs = alive->programs;
    ab_bench *bench = programs->bench;
    TRY(path_format(&alive->errors[side], why, "%s/%s", bench->folder.string, ab_side_name(side)));
    TRY(channel_open(alive->errors[side].string, &alive->channels[side], why));
    side_visit visit;
    text script = {0};
    status outcome = programs_enter(programs, side, &alive->channels[side], &visit, &script, why);
    if (outcome == STATUS_OK) {
        const char *words[] = {"/bin/sh", "-c", text_string(&script), NULL};
        child_request request = bench_request(bench, words, NULL);
        request.errors = alive->errors[side].string;
        outcome = supervisor_start(&bench->parent, &request, child_of(alive, side), why);
    }
    visit_end(&visit);
    text_free(&script);
    return outcome == STATUS_OK ? await_reply(alive, side, why) : outcome;
}

status alive_start(ab_alive *alive, failure *why) {
    TRY(start_side(alive, SIDE_A, why));
    return start_side(alive, SIDE_B, why);
}

status alive_measure(void *alive, ab_side side, double *time_ns, failure *why) {
    ab_alive *both = alive;
    ab_bench *bench = both->programs->bench;
    /* Quick replies leave no other moment to notice a signal. */
    supervisor_wait(&bench->parent, child_of(both, side), clock_now_ns());
    if (bench->parent.signal) {
        return bench_give_up(bench, programs_title(side), why);
    }
    channel_ask_step(&both->channels[side]);
    TRY(await_reply(both, side, why));
    *time_ns = both->channels[side].time_ns;
    return STATUS_OK;
}

status alive_stop(ab_alive *alive, failure *why) {
    ab_bench *bench = alive->programs->bench;
    if (bench->timed_out) {
        return STATUS_OK;
    }
    channel_ask_stop(&alive->channels[SIDE_A]);
    channel_ask_stop(&alive->channels[SIDE_B]);
    if (!supervisor_wait_for_all(&bench->parent, clock_now_ns() + STOP_GRACE_NS)) {
        supervisor_stop_all(&bench->parent, STOP_GRACE_NS);
        return bench->parent.signal ? FAIL(why, STATUS_UNAVAILABLE, "interrupted") : STATUS_OK;
    }
    TRY(check_end(alive, SIDE_A, why));
    return check_end(alive, SIDE_B, why);
}

void alive_free(ab_alive *alive) {
    channel_close(&alive->channels[SIDE_A]);
    channel_close(&alive->channels[SIDE_B]);
}
