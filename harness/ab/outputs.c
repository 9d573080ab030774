#include "ab/outputs.h"

#include <errno.h>
#include <stdio.h>

static status compare_streams(FILE *a, FILE *b, failure *why) {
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
            return byte > 1 ? STATUS_OK
                            : FAIL(why, STATUS_UNAVAILABLE,
                                   "--check compared nothing: neither command printed anything");
        }
        line += from_a == '\n';
    }
}

static status compare_files(const file_path outputs[SIDE_COUNT], failure *why) {
    FILE *a = fopen(outputs[SIDE_A].string, "rbe");
    FILE *b = a ? fopen(outputs[SIDE_B].string, "rbe") : NULL;
    status outcome =
        b ? compare_streams(a, b, why)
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

status outputs_check(ab_bench *bench, const char *judge, const file_path outputs[SIDE_COUNT],
                     failure *why) {
    return judge ? ask_judge(bench, judge, outputs, why) : compare_files(outputs, why);
}
