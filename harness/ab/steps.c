#include "ab/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

enum { LISTEN_MS = 50 };

/* Open both ways, so that neither end waits for the other, or is hurt when it goes. */
static int open_pipe(const char *path) {
    unlink(path);
    return mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK) : -1;
}

status channel_open(const char *stem, step_channel *channel, failure *why) {
    *channel = (step_channel){0};
    TRY(path_format(&channel->request_path, why, "%s.requests", stem));
    TRY(path_format(&channel->reply_path, why, "%s.replies", stem));
    channel->requests = open_pipe(channel->request_path.string);
    channel->replies = open_pipe(channel->reply_path.string);
    channel->is_open = true;
    return channel->requests >= 0 && channel->replies >= 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "cannot make the pipes %s.*: %s", stem,
                      strerror(errno));
}

void channel_append_exports(const step_channel *channel, text *script) {
    text_append(script, "export KGATE_AB_REQUESTS=");
    text_append_shell_word(script, channel->request_path.string);
    text_append(script, " KGATE_AB_REPLIES=");
    text_append_shell_word(script, channel->reply_path.string);
    text_append(script, "; ");
}

static void say(const step_channel *channel, const char *line) {
    (void)!write(channel->requests, line, strlen(line));
}

void channel_ask_step(step_channel *channel) {
    channel->stepping = true;
    channel->began_ns = clock_now_ns();
    say(channel, "step\n");
}

void channel_ask_stop(step_channel *channel) {
    say(channel, "stop\n");
}

bool channel_is_busy(const step_channel *channel) {
    return !channel->ready || channel->stepping;
}

static status take_reply(step_channel *channel, const char *line, failure *why) {
    channel->ended_ns = clock_now_ns();
    channel->time_ns = (double)(channel->ended_ns - channel->began_ns);
    bool is_done =
        string_equal(line, "done") ||
        (string_starts_with(line, "done ") &&
         string_to_real(line + strlen("done "), &channel->time_ns) && channel->time_ns > 0);
    if (channel->ready ? !is_done : !string_equal(line, "ready")) {
        return FAIL(why, STATUS_BAD_INPUT, "it replied '%s', where %s was due", line,
                    channel->ready ? "'done' or 'done NANOSECONDS'" : "'ready'");
    }
    channel->ready = true;
    channel->stepping = false;
    return STATUS_OK;
}

status channel_listen(step_channel *channel, failure *why) {
    poll(&(struct pollfd){channel->replies, POLLIN}, 1, LISTEN_MS);
    ssize_t length = read(channel->replies, channel->line + channel->length,
                          sizeof channel->line - 1 - channel->length);
    channel->length += length > 0 ? (size_t)length : 0;
    channel->line[channel->length] = '\0';
    char *end = strchr(channel->line, '\n');
    if (!end && channel->length < sizeof channel->line - 1) {
        return STATUS_OK;
    }
    if (end && end[1]) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "it replied without being asked; of several processes, "
                    "only one may use the pipes");
    }
    channel->line[strcspn(channel->line, "\r\n")] = '\0';
    channel->length = 0;
    return take_reply(channel, channel->line, why);
}

void channel_close(step_channel *channel) {
    if (channel->is_open) {
        close(channel->requests);
        close(channel->replies);
    }
    channel->is_open = false;
}

static bool await_reply(step_driver *driver) {
    for (bool was_over = false; channel_is_busy(driver->channel);) {
        if (was_over) {
            return false;
        }
        was_over = driver->over;
        if (channel_listen(driver->channel, &driver->fault) != STATUS_OK) {
            return false;
        }
    }
    return true;
}

static void *drive(void *argument) {
    step_driver *driver = argument;
    bool answers = await_reply(driver);
    for (int64_t step = -driver->warmups; answers && step < driver->steps; step++) {
        channel_ask_step(driver->channel);
        answers = await_reply(driver);
        if (answers && step >= 0) {
            driver->began_ns[step] = driver->channel->began_ns;
            driver->ended_ns[step] = driver->channel->ended_ns;
            driver->taken++;
        }
    }
    channel_ask_stop(driver->channel);
    return NULL;
}

status driver_start(step_driver *driver, failure *why) {
    int error = pthread_create(&driver->thread, NULL, drive, driver);
    return error ? FAIL(why, STATUS_UNAVAILABLE, "cannot start a thread: %s", strerror(error))
                 : STATUS_OK;
}

status driver_finish(step_driver *driver, failure *why) {
    driver->over = true;
    pthread_join(driver->thread, NULL);
    if (driver->fault.message[0]) {
        *why = driver->fault;
        return STATUS_BAD_INPUT;
    }
    return driver->taken == driver->steps
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "it ended before it was told to stop");
}

static bool has_range_in(const event_trace *trace, size_t first, int64_t process) {
    for (size_t i = first; i < trace->events.count; i++) {
        if (trace->tracks.items[trace->events.items[i].track].process == process) {
            return true;
        }
    }
    return false;
}

status driver_mark_steps(const step_driver *driver, event_trace *trace, failure *why) {
    trace_event range = {.kind = EVENT_RANGE,
                         .name = names_intern(&trace->names, STEP_RANGE, strlen(STEP_RANGE))};
    size_t recorded = trace->events.count;
    bool fits = range.name != NO_NAME;
    for (size_t i = 0; fits && i < recorded; i++) {
        trace_event call = trace->events.items[i];
        if (call.kind != EVENT_API || call.start_ns < driver->began_ns[0] ||
            call.start_ns >= driver->ended_ns[driver->taken - 1] ||
            has_range_in(trace, recorded, trace->tracks.items[call.track].process)) {
            continue;
        }
        range.track = call.track;
        for (int64_t step = 0; fits && step < driver->taken; step++) {
            range.start_ns = driver->began_ns[step];
            range.end_ns = driver->ended_ns[step];
            fits = ARRAY_APPEND(&trace->events, range);
        }
    }
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}
