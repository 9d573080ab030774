#include "measure/python_trace.h"

#include <errno.h>

#include "base/clock.h"
#include "dry/recording.h"

enum { GRACE_S = 10 };

/* Each variant gets a set-up of its own, so that its memory owes nothing to the others'. */
static status write_requests(const pass_request *pass, const char *path, int *steps, failure *why) {
    const kg_suite *suite = pass->spec->suite;
    FILE *requests = fopen(path, "we");
    for (size_t i = 0; requests && suite->variants[i].name; i++) {
        const char *variant = suite->variants[i].name;
        if (pass_includes(pass->report, i)) {
            python_write_request(requests, python_set_up_request(pass->spec));
            python_write_request(requests, json_pack("{s:s, s:s, s:s++}", "do", "trace", "variant",
                                                     variant, "name", suite->name, "/", variant));
            *steps += 2;
        }
    }
    return requests && fclose(requests) == 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
}

static void read_replies(const char *path, const failure *crash, case_report *report) {
    FILE *replies = fopen(path, "re");
    for (size_t i = 0; i < MOST_VARIANTS; i++) {
        for (int left = pass_includes(report, i) ? 2 : 0; left > 0; left--) {
            failure fault = *crash;
            json_t *reply = NULL;
            if (!replies || python_read_reply(replies, &reply, &fault) != STATUS_OK || !reply) {
                failure_prefix(&fault, "while it was counted");
                pass_mark(report, i, RESULT_ERROR, &fault);
            }
            python_note_facts(reply, report);
            json_decref(reply);
        }
    }
    if (replies) {
        fclose(replies);
    }
}

static status record_in(const char *folder, const pass_request *pass, const dry_settings *dry,
                        const worker_watch *watch, recording *made, failure *why) {
    file_path requests;
    file_path replies;
    int steps = 0;
    TRY(path_format(&requests, why, "%s/requests", folder));
    TRY(path_format(&replies, why, "%s/replies", folder));
    TRY(write_requests(pass, requests.string, &steps, why));
    python_command command;
    status outcome = python_command_make(&python_suite_of(pass->spec->suite)->file,
                                         dry ? DRY_GPU : pass->device.index, requests.string,
                                         replies.string, &command, why);
    recording_request request = {
        .program = {command.words, .output_to_errors = true},
        .depth = INJECT_EVERYTHING,
        .operators = true,
        .needs_gpu = true,
        .grace_ns = supervisor_ns(GRACE_S),
        .deadline_ns = clock_now_ns() + supervisor_ns(watch->timeout_s * steps),
    };
    if (outcome == STATUS_OK) {
        supervisor parent;
        supervisor_begin(&parent);
        outcome = dry_recording_make(&parent, &request, dry, made, why);
        supervisor_end(&parent, true);
    }
    pool_free(&command.strings);
    TRY(outcome);
    failure crash = {"Python ended early"};
    read_replies(replies.string, made->fault.message[0] ? &made->fault : &crash, pass->report);
    return STATUS_OK;
}

status python_trace(const pass_request *pass, const dry_settings *dry, const worker_watch *watch,
                    event_trace *trace, failure *why) {
    file_path folder;
    TRY(injection_check(why));
    TRY(folder_create_temporary(&folder, why));
    char activity[96];
    snprintf(activity, sizeof activity, "tracing %s", pass->spec->suite->name);
    if (watch->show) {
        watch->show(activity);
    }
    recording made = {0};
    status outcome = record_in(folder.string, pass, dry, watch, &made, why);
    folder_discard(folder.string);
    *trace = made.trace;
    return outcome;
}
