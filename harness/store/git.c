#include "store/git.h"

#include "base/process.h"

static status run_in(const char *folder, const char *index, const char *const *words,
                     bool with_errors, text *output, failure *why) {
    text assignment = {0};
    text_format(&assignment, "GIT_INDEX_FILE=%s", index ? index : "");
    const char *const opening[] = {"env",
                                   "-uGIT_DIR",
                                   "-uGIT_WORK_TREE",
                                   "-uGIT_INDEX_FILE",
                                   "GIT_TERMINAL_PROMPT=0",
                                   "GIT_OPTIONAL_LOCKS=0",
                                   index ? text_string(&assignment) : "LC_ALL=C",
                                   "git",
                                   "-c",
                                   "core.splitIndex=false"};
    string_array all = {0};
    bool fits = !assignment.exhausted;
    for (size_t i = 0; i < COUNT_OF(opening) && fits; i++) {
        fits = (!folder && string_starts_with(opening[i], "-u")) || ARRAY_APPEND(&all, opening[i]);
    }
    for (; *words && fits; words++) {
        fits = ARRAY_APPEND(&all, *words);
    }
    status outcome =
        fits && ARRAY_APPEND(&all, NULL)
            ? process_capture(&(process_request){all.items, folder, with_errors}, output, why)
            : FAIL_MEMORY(why);
    ARRAY_FREE(&all);
    text_free(&assignment);
    return outcome;
}

static const char *rest_of_line(const char *line, const char *prefix, pool *strings) {
    if (!string_starts_with(line, prefix)) {
        return NULL;
    }
    line += strlen(prefix);
    /* git writes "(initial)" and "(detached)" where there is no commit or branch. */
    return line[0] == '(' ? NULL : pool_copy_bytes(strings, line, strcspn(line, "\n"));
}

git_state git_read_state(pool *strings) {
    git_state state = {0};
    text output = {0};
    failure ignored;
    const char *const *words =
        GIT_WORDS("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-uno");
    const char *line = run_in(NULL, NULL, words, false, &output, &ignored) == STATUS_OK
                           ? text_string(&output)
                           : "";
    while (*line) {
        state.commit = state.commit ? state.commit : rest_of_line(line, "# branch.oid ", strings);
        state.branch = state.branch ? state.branch : rest_of_line(line, "# branch.head ", strings);
        state.dirty |= line[0] != '#';
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    text_free(&output);
    return state;
}

const char *git_resolve(const char *name, pool *strings) {
    /* git would take the first for an option, and the second for a commit to exclude. */
    if (name[0] == '-' || name[0] == '^') {
        return NULL;
    }
    const char *commit = pool_format(strings, "%s^{commit}", name);
    return commit ? git_line(NULL, GIT_WORDS("rev-parse", "--verify", "--quiet", commit), strings)
                  : NULL;
}

const char *git_line(const char *folder, const char *const *words, pool *strings) {
    text output = {0};
    failure ignored;
    bool answered = run_in(folder, NULL, words, false, &output, &ignored) == STATUS_OK;
    size_t length = answered ? strcspn(text_string(&output), "\n") : 0;
    const char *line = length > 0 ? pool_copy_bytes(strings, output.bytes, length) : NULL;
    text_free(&output);
    return line;
}

status git_list(const char *folder, const char *const *words, pool *strings, string_array *entries,
                failure *why) {
    text output = {0};
    status outcome = run_in(folder, NULL, words, false, &output, why) == STATUS_OK
                         ? STATUS_OK
                         : FAIL(why, STATUS_UNAVAILABLE, "git %s failed in %s", words[0], folder);
    for (size_t at = 0; outcome == STATUS_OK && at < output.length;) {
        const char *entry = pool_copy(strings, output.bytes + at);
        outcome = entry && ARRAY_APPEND(entries, entry) ? STATUS_OK : FAIL_MEMORY(why);
        at += strlen(output.bytes + at) + 1;
    }
    text_free(&output);
    return outcome;
}

status git_do(const char *folder, const char *index, const char *const *words, failure *why) {
    text output = {0};
    status outcome = run_in(folder, index, words, true, &output, why);
    if (outcome != STATUS_OK) {
        const char *said = text_string(&output);
        outcome = FAIL(why, STATUS_UNAVAILABLE, "git %s failed: %.*s", words[0],
                       (int)strcspn(said, "\n"), said);
    }
    text_free(&output);
    return outcome;
}
