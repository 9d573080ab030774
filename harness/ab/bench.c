#include "ab/bench.h"

#include <stdio.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/interrupt.h"

#define STOP_GRACE_NS (2 * NS_PER_SECOND)

status bench_open(ab_bench *bench, failure *why) {
    *bench = (ab_bench){.deadline_ns = NO_DEADLINE};
    supervisor_begin(&bench->parent);
    bench->strangers_at_start = bench->parent.strangers.count;
    TRY(interrupt_check(why));
    file_path folder;
    TRY(folder_create_temporary(&folder, why));
    bench->folder = folder;
    return path_format(&bench->errors, why, "%s/errors", bench->folder.string);
}

void bench_close(ab_bench *bench) {
    bench->parent.strangers.count = bench->strangers_at_start;
    supervisor_stop_all(&bench->parent, STOP_GRACE_NS);
    if (bench->folder.string[0]) {
        folder_discard(bench->folder.string);
    }
    supervisor_end(&bench->parent, true);
}

child_request bench_request(const ab_bench *bench, const char *const *words, const char *output) {
    return (child_request){words, .input = "/dev/null", .output = output ? output : "/dev/null",
                           .errors = bench->errors.string};
}

void quote_last_line(const char *errors, failure *why) {
    char tail[512];
    FILE *file = fopen(errors, "re");
    if (!file) {
        return;
    }
    /* A shorter file stays at its start. */
    fseek(file, -(long)(sizeof tail - 1), SEEK_END);
    size_t length = fread(tail, 1, sizeof tail - 1, file);
    fclose(file);
    while (length > 0 && (unsigned char)tail[length - 1] <= ' ') {
        length--;
    }
    tail[length] = '\0';
    const char *line_end = memrchr(tail, '\n', length);
    const char *line = line_end ? line_end + 1 : tail;
    line += string_starts_with(line, "kgate: ") ? strlen("kgate: ") : 0;
    if (length > 0) {
        failure_set(why, "%s: %s", why->message, line);
    }
}

status bench_give_up(ab_bench *bench, const char *what, failure *why) {
    supervisor_stop_all(&bench->parent, STOP_GRACE_NS);
    bench->timed_out = bench->parent.signal == 0;
    return bench->timed_out ? FAIL(why, STATUS_UNAVAILABLE, "%s ran beyond --max-time", what)
                            : FAIL(why, STATUS_UNAVAILABLE, "interrupted");
}

status bench_run(ab_bench *bench, const child_request *request, const char *what, failure *why) {
    supervisor *parent = &bench->parent;
    TRY(supervisor_start(parent, request, &parent->helper, why));
    if (!supervisor_wait(parent, &parent->helper, bench->deadline_ns)) {
        return bench_give_up(bench, what, why);
    }
    if (child_check(&parent->helper, what, why) == STATUS_OK) {
        return STATUS_OK;
    }
    quote_last_line(bench->errors.string, why);
    return child_found_no_command(&parent->helper) ? STATUS_BAD_INPUT : STATUS_UNAVAILABLE;
}

status bench_run_shell(ab_bench *bench, const char *command, const char *output, const char *what,
                       failure *why) {
    const char *words[] = {"/bin/sh", "-c", command, NULL};
    child_request request = bench_request(bench, words, output);
    return bench_run(bench, &request, what, why);
}

int bench_exit_code(const ab_bench *bench) {
    int wait_status = bench->parent.helper.wait_status;
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -1;
}

status bench_set_aside(ab_bench *bench, failure *why) {
    pid_array *strangers = &bench->parent.strangers;
    pid_array living = descendants_list(strangers);
    bool fits = true;
    for (size_t i = 0; i < living.count && fits; i++) {
        fits = ARRAY_APPEND(strangers, living.items[i]);
    }
    ARRAY_FREE(&living);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}
