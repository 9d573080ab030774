#include "store/freshness.h"

#include <sys/stat.h>

#include "base/process.h"
#include "store/git.h"

static bool ask_git(const char *const *words, text *answer) {
    failure ignored;
    return process_capture(&(process_request){.words = words}, answer, &ignored) == STATUS_OK &&
           answer->length > 0 && !answer->exhausted;
}

/* Such a run is of another commit on purpose, as with --commit. */
static bool is_newer_than_head(const run_record *run) {
    text path = {0};
    struct stat log;
    bool known =
        ask_git((const char *[]){"git", "rev-parse", "--git-path", "logs/HEAD", NULL}, &path);
    if (known) {
        path.bytes[path.length - 1] = '\0';
        known = stat(path.bytes, &log) == 0;
    }
    text_free(&path);
    return known && run->created_ms >= log.st_mtim.tv_sec * 1000 + log.st_mtim.tv_nsec / 1000000;
}

/* Whether each commit that only one of the two has changes accepted counts, and nothing else. */
static bool differs_only_by_accepting(const char *commit, const char *head, pool *strings) {
    const char *range = pool_format(strings, "%s...%s", commit, head);
    const char *const every[] = {"git", "rev-list", "--no-merges", range, "--", NULL};
    const char *const accepting[] = {"git",
                                     "rev-list",
                                     "--no-merges",
                                     "--full-history",
                                     range,
                                     "--",
                                     ":(top,glob)**/baselines/**",
                                     NULL};
    const char *const other_files[] = {"git",
                                       "diff",
                                       "--name-only",
                                       commit,
                                       head,
                                       "--",
                                       ":(top,glob,exclude)**/baselines/*.y*ml",
                                       ":(top)",
                                       NULL};
    text answers[3] = {0};
    bool only = range && ask_git(every, &answers[0]) && ask_git(accepting, &answers[1]) &&
                answers[0].length == answers[1].length && !ask_git(other_files, &answers[2]);
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        text_free(&answers[i]);
    }
    return only;
}

const char *run_staleness(const run_record *run, pool *strings) {
    const char *head = run->commit ? git_resolve("HEAD", strings) : NULL;
    if (!head || string_starts_with(head, run->commit) || is_newer_than_head(run)) {
        return NULL;
    }
    const char *commit = git_resolve(run->commit, strings);
    if (commit &&
        (string_equal(commit, head) || differs_only_by_accepting(commit, head, strings))) {
        return NULL;
    }
    const char *message = pool_format(
        strings,
        "the latest run is of commit %.10s, and %.10s is checked out; measure again, or ask for "
        "that run as id:%lld",
        run->commit, head, (long long)run->id);
    return message ? message : "the latest run is of another commit";
}
