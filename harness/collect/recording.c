#include "collect/recording.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"

#define READY_POLL_NS (NS_PER_SECOND / 5)
#define FLUSH_POLL_NS (NS_PER_SECOND / 20)
/* A server answers a request before it closes that request's ranges. */
#define SETTLE_NS (NS_PER_SECOND / 5)

typedef struct {
    supervisor *parent;
    const recording_request *request;
    recording *made;
    injection injected;
    int64_t settled_ns;
} recorder;

static status check_signal(const recorder *state, failure *why) {
    return state->parent->signal ? FAIL(why, STATUS_UNAVAILABLE, "interrupted") : STATUS_OK;
}

static status note_survivors(recorder *state, failure *why) {
    pid_array living = descendants_list(&state->parent->strangers);
    size_t traced = 0;
    for (size_t i = 0; i < living.count; i++) {
        traced += spool_has_process(state->injected.folder.string, living.items[i]);
    }
    size_t count = living.count;
    ARRAY_FREE(&living);
    short_text grace = units_duration((double)state->request->grace_ns);
    if (traced > 0) {
        return trace_note_loss(&state->made->trace, why,
                               "%zu of the program's traced workers still ran %s after it ended; "
                               "wait for them in the program, or raise --grace",
                               traced, grace.string);
    }
    return count == 0
               ? STATUS_OK
               : trace_warn(&state->made->trace, why,
                            "%zu of the program's processes still ran %s after it ended, and "
                            "had recorded nothing",
                            count, grace.string);
}

static status follow_program(recorder *state, failure *why) {
    supervisor *parent = state->parent;
    const recording_request *request = state->request;
    recording *made = state->made;
    if (request->deadline_ns == 0) {
        supervisor_see_out(parent);
    } else if (!supervisor_wait(parent, &parent->recipient, request->deadline_ns)) {
        supervisor_stop_all(parent, request->grace_ns);
        made->timed_out = true;
        failure_set(&made->fault, "the program ran out of time");
        return check_signal(state, why);
    }
    bool failed = child_check(&parent->recipient, "the program", &made->fault) != STATUS_OK;
    if (supervisor_wait_for_all(parent, clock_now_ns() + request->grace_ns) && !parent->signal) {
        return STATUS_OK;
    }
    if (!parent->signal) {
        TRY(note_survivors(state, why));
    } else if (!failed) {
        TRY(trace_warn(&made->trace, why, "a signal (%s) came before the program was done",
                       strsignal(parent->signal)));
    }
    if (parent->signal || failed) {
        supervisor_stop_all(parent, request->grace_ns);
    }
    return STATUS_OK;
}

/* A launcher may exit with 0 and leave the server behind. */
static bool server_is_gone(recorder *state, const char *when) {
    supervisor *parent = state->parent;
    const child_process *server = &parent->recipient;
    failure *fault = &state->made->fault;
    if (server->running ||
        (server->wait_status == 0 && !supervisor_wait_for_all(parent, clock_now_ns()))) {
        return false;
    }
    if (child_check(server, "the program", fault) == STATUS_OK) {
        failure_set(fault, "the program ended");
    }
    failure_set(fault, "%s %s", fault->message, when);
    return true;
}

static status start_shell(recorder *state, const char *command, bool quietly, failure *why) {
    child_request request = {
        .words = (const char *[]){"/bin/sh", "-c", command, NULL},
        .input = "/dev/null",
        .output = quietly ? "/dev/null" : NULL,
        .errors = quietly ? "/dev/null" : NULL,
        .output_to_errors = state->request->program.output_to_errors,
    };
    return supervisor_start(state->parent, &request, &state->parent->helper, why);
}

static bool has_fault(const recorder *state) {
    return state->made->fault.message[0] != '\0';
}

static status await_ready(recorder *state, failure *why) {
    supervisor *parent = state->parent;
    const child_process *probe = &parent->helper;
    int64_t deadline_ns = clock_now_ns() + state->request->ready_timeout_ns;
    TRY(start_shell(state, state->request->ready, true, why));
    while (!supervisor_wait(parent, probe, clock_now_ns() + READY_POLL_NS) || probe->wait_status) {
        TRY(check_signal(state, why));
        if (!probe->running && child_found_no_command(probe)) {
            return FAIL(why, STATUS_BAD_INPUT, "the shell cannot run --ready '%s'",
                        state->request->ready);
        }
        if (server_is_gone(state, "before it was ready")) {
            return STATUS_OK;
        }
        if (clock_now_ns() >= deadline_ns) {
            failure_set(&state->made->fault,
                        "the program was not ready after %s; see --ready-timeout",
                        units_duration((double)state->request->ready_timeout_ns).string);
            return STATUS_OK;
        }
        if (!probe->running) {
            supervisor_sleep(parent, READY_POLL_NS);
            TRY(start_shell(state, state->request->ready, true, why));
        }
    }
    supervisor_sleep(parent, SETTLE_NS);
    /* Another server may have answered, on the port that ours could not get. */
    server_is_gone(state, "before the load began");
    return check_signal(state, why);
}

static status drive_load(recorder *state, failure *why) {
    supervisor *parent = state->parent;
    recording *made = state->made;
    TRY(start_shell(state, state->request->load, false, why));
    made->from_ns = parent->helper.started_ns;
    while (!supervisor_wait(parent, &parent->helper, clock_now_ns() + READY_POLL_NS)) {
        TRY(check_signal(state, why));
        /* A load may wait for ever for a server that has crashed. */
        if (parent->recipient.wait_status != 0 && server_is_gone(state, "during the load")) {
            return STATUS_OK;
        }
    }
    made->to_ns = parent->helper.ended_ns;
    supervisor_sleep(parent, SETTLE_NS);
    state->settled_ns = clock_now_ns();
    if (parent->recipient.wait_status == 0 || !server_is_gone(state, "during the load")) {
        child_check(&parent->helper, "the load", &made->fault);
    }
    int64_t deadline_ns = state->settled_ns + state->request->grace_ns;
    while (!spool_is_whole_until(state->injected.folder.string, state->settled_ns) &&
           clock_now_ns() < deadline_ns && !supervisor_wait_for_all(parent, clock_now_ns()) &&
           !parent->signal) {
        supervisor_sleep(parent, FLUSH_POLL_NS);
    }
    return check_signal(state, why);
}

static status follow_server(recorder *state, failure *why) {
    status outcome = state->request->ready ? await_ready(state, why) : STATUS_OK;
    if (outcome == STATUS_OK && !has_fault(state)) {
        outcome = drive_load(state, why);
    }
    supervisor_stop_all(state->parent, state->request->grace_ns);
    return outcome;
}

/* Takes in the ranges that began under the load and ended just after it. */
static void stretch_window(recording *made, int64_t settled_ns) {
    int64_t load_end_ns = made->to_ns;
    for (size_t i = 0; i < made->trace.events.count; i++) {
        const trace_event *event = &made->trace.events.items[i];
        if (event->kind == EVENT_RANGE && !(event->flags & EVENT_CUT) &&
            event->start_ns >= made->from_ns && event->start_ns < load_end_ns &&
            event->end_ns > made->to_ns && event->end_ns <= settled_ns) {
            made->to_ns = event->end_ns;
        }
    }
}

static status note_fault(recorder *state, failure *why, const char *message) {
    if (!has_fault(state)) {
        failure_set(&state->made->fault, "%s", message);
    }
    return trace_note_loss(&state->made->trace, why, "%s", message);
}

static status read_spools(recorder *state, failure *why) {
    recording *made = state->made;
    event_trace *trace = &made->trace;
    /* A result's message is its first loss. */
    if (has_fault(state)) {
        TRY(trace_note_loss(trace, why, "%s", made->fault.message));
    }
    const injection *injected = &state->injected;
    if (injection_was_cleaned(injected)) {
        TRY(note_fault(state, why,
                       "something deleted kgate's temporary files while the program ran; give "
                       "kgate a TMPDIR that the program does not clean"));
    }
    spool_options options = {made->from_ns, state->settled_ns,
                             variables_get(&injected->variables, "CUDA_VISIBLE_DEVICES")};
    if (access(injected->folder.string, F_OK) == 0) {
        TRY(spool_read_all(injected->folder.string, &options, trace, &made->summary, why));
    }
    if (made->to_ns != SPOOL_FOR_EVER) {
        stretch_window(made, state->settled_ns);
    }
    if (made->summary.used_cuda && made->summary.cupti == NO_NAME && !made->summary.dry &&
        !has_fault(state)) {
        failure_set(&made->fault, "the program used CUDA, but its GPU work could not be traced");
    }
    if (state->request->needs_gpu && !(trace->sees & TRACE_SEES_DEVICE) && !has_fault(state)) {
        return note_fault(state, why,
                          "the program used no GPU; --device dry counts its GPU work without one");
    }
    return STATUS_OK;
}

static status record(recorder *state, failure *why) {
    const recording_request *request = state->request;
    variable_list *variables = &state->injected.variables;
    TRY(injection_begin(request->depth, &state->injected, why));
    TRY(request->prepare ? request->prepare(request->context, &state->injected, why) : STATUS_OK);
    if (request->operators) {
        variables_set(variables, "KGATE_OPERATORS", "1");
    }
    variables_inherit(variables);
    if (variables->strings.exhausted) {
        return FAIL_MEMORY(why);
    }
    child_request program = request->program;
    program.environment = variables->assignments.items;
    TRY(supervisor_start(state->parent, &program, &state->parent->recipient, why));
    TRY(state->request->load ? follow_server(state, why) : follow_program(state, why));
    return read_spools(state, why);
}

status recording_make(supervisor *parent, const recording_request *request, recording *made,
                      failure *why) {
    *made = (recording){.to_ns = SPOOL_FOR_EVER};
    recorder state = {parent, request, made, .settled_ns = SPOOL_FOR_EVER};
    status outcome = record(&state, why);
    injection_end(&state.injected);
    return outcome;
}

static bool saw_anything(const recording *made) {
    for (size_t i = 0; i < made->trace.events.count; i++) {
        int64_t start_ns = made->trace.events.items[i].start_ns;
        if (start_ns >= made->from_ns && start_ns < made->to_ns) {
            return true;
        }
    }
    return false;
}

void recording_note_versions(const recording *made, run_record *run) {
    if (made->summary.cupti != NO_NAME) {
        run_set(run, &run->environment, "cupti",
                names_string(&made->trace.names, made->summary.cupti));
    }
}

void recording_explain_absences(const recording *made, run_record *run) {
    if (made->fault.message[0]) {
        return;
    }
    if (!saw_anything(made)) {
        run_warn(run,
                 "nothing was recorded: no process used CUDA or NVTX%s, or those that did were "
                 "not given kgate's environment, as under sudo or docker",
                 made->from_ns > 0 ? " during the load" : "");
    } else if (!(made->trace.sees & TRACE_SEES_DEVICE)) {
        run_warn(run, "no process used a GPU, so only ranges and their times were recorded");
    }
}

static bool is_launcher(const char *word) {
    static const char *const launchers[] = {"python*", "sh",     "bash", "env",     "uv",
                                            "run",     "mpirun", "srun", "torchrun"};
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (glob_match(launchers[i], word)) {
            return true;
        }
    }
    return false;
}

void recording_default_name(const char *const *words, text *name) {
    const char *chosen = "";
    for (const char *const *word = words; *word && !string_equal(*word, "-c"); word++) {
        int64_t number = 0;
        /* Python's two options that take a word. */
        if (word != words && word[1] && (string_equal(*word, "-W") || string_equal(*word, "-X"))) {
            word++;
            continue;
        }
        if (word != words &&
            (**word == '-' || strchr(*word, '=') || string_to_integer(*word, &number))) {
            continue;
        }
        chosen = strrchr(*word, '/') ? strrchr(*word, '/') + 1 : *word;
        if (!is_launcher(chosen)) {
            break;
        }
    }
    bool is_script = string_ends_with(chosen, ".py") || string_ends_with(chosen, ".sh");
    size_t length = strlen(chosen) - (is_script ? strlen(".py") : 0);
    if (length == 0 || strchr(chosen, '*')) {
        text_append(name, "program");
    } else {
        text_append_bytes(name, chosen, length);
    }
}
