#include "store/freshness.h"

#include <sys/stat.h>

#include "store/git.h"

/* Such a run is of another commit on purpose, as with --commit. */
static bool is_newer_than_head(const run_record *run, pool *strings) {
    const char *path = git_line(NULL, GIT_WORDS("rev-parse", "--git-path", "logs/HEAD"), strings);
    struct stat log;
    return path && stat(path, &log) == 0 &&
           run->created_ms >= log.st_mtim.tv_sec * 1000 + log.st_mtim.tv_nsec / 1000000;
}

/* Whether each commit that only one of the two has changes accepted counts, and nothing else. */
static bool differs_only_by_accepting(const char *commit, const char *head, pool *strings) {
    const char *range = pool_format(strings, "%s...%s", commit, head);
    const char *const *every = GIT_WORDS("rev-list", "--count", "--no-merges", range, "--");
    const char *const *accepting = GIT_WORDS("rev-list", "--count", "--no-merges", "--full-history",
                                             range, "--", ":(top,glob)**/baselines/**");
    const char *const *other_files = GIT_WORDS("diff", "--name-only", commit, head, "--",
                                               ":(top,glob,exclude)**/baselines/*.y*ml", ":(top)");
    const char *commits = range ? git_line(NULL, every, strings) : NULL;
    return commits && !string_equal(commits, "0") &&
           string_equal(commits, git_line(NULL, accepting, strings)) &&
           !git_line(NULL, other_files, strings);
}

const char *run_staleness(const run_record *run, pool *strings) {
    const char *head = run->commit ? git_resolve("HEAD", strings) : NULL;
    if (!head || string_starts_with(head, run->commit) || is_newer_than_head(run, strings)) {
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
