#include "store/git.h"

#include "base/array.h"
#include "base/process.h"

static bool run_git(const char *const *words, text *output) {
    failure ignored;
    return process_capture(&(process_request){.words = words}, output, &ignored) == STATUS_OK;
}

static const char *rest_of_line(const char *line, const char *prefix, pool *strings) {
    if (!string_starts_with(line, prefix)) {
        return NULL;
    }
    line += strlen(prefix);
    /* git writes "(initial)" and "(detached)" where there is no commit or branch. */
    return line[0] == '(' ? NULL : pool_copy_bytes(strings, line, strcspn(line, "\n"));
}

/* CI services check out a bare commit and give its branch in the environment. */
static const char *branch_from_ci(pool *strings) {
    static const char *const variables[] = {"GITHUB_HEAD_REF", "GITHUB_REF_NAME",
                                            "CI_COMMIT_REF_NAME", "BUILDKITE_BRANCH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value) {
            return pool_copy(strings, value);
        }
    }
    return NULL;
}

git_state git_read_state(pool *strings) {
    static const char *const words[] = {
        "git",      "--no-optional-locks", "status", "--porcelain=v2",
        "--branch", "--no-ahead-behind",   "-uno",   NULL};
    git_state state = {0};
    text output = {0};
    const char *line = run_git(words, &output) ? text_string(&output) : "";
    while (*line) {
        state.commit = state.commit ? state.commit : rest_of_line(line, "# branch.oid ", strings);
        state.branch = state.branch ? state.branch : rest_of_line(line, "# branch.head ", strings);
        state.dirty |= line[0] != '#';
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    text_free(&output);
    if (state.commit && !state.branch) {
        state.branch = branch_from_ci(strings);
    }
    return state;
}

const char *git_resolve(const char *name, pool *strings) {
    /* git would take the first for an option, and the second for a commit to exclude. */
    if (name[0] == '-' || name[0] == '^') {
        return NULL;
    }
    const char *commit = pool_format(strings, "%s^{commit}", name);
    const char *const words[] = {"git", "rev-parse", "--verify", "--quiet", commit, NULL};
    text output = {0};
    const char *hash =
        commit && run_git(words, &output) ? rest_of_line(text_string(&output), "", strings) : NULL;
    text_free(&output);
    return hash;
}
