#include "ab/revision/commits.h"

#include "base/interrupt.h"
#include "store/git.h"

#define FETCH "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"

static const char *ask(work_tree *tree, const char *const *words) {
    return git_line(tree->root.string, words, &tree->strings);
}

static const char *resolve(work_tree *tree, const char *name) {
    /* git would take the first for an option, and the second for a commit to exclude. */
    const char *commit = name && name[0] != '-' && name[0] != '^'
                             ? pool_format(&tree->strings, "%s^{commit}", name)
                             : NULL;
    return commit ? ask(tree, GIT_WORDS("rev-parse", "--verify", "--quiet", commit)) : NULL;
}

static bool is_shallow(work_tree *tree) {
    return string_equal(ask(tree, GIT_WORDS("rev-parse", "--is-shallow-repository")), "true");
}

/* NULL when there is none. */
static const char *find_remote(work_tree *tree) {
    return ask(tree, GIT_WORDS("remote", "get-url", "origin")) ? "origin"
                                                               : ask(tree, GIT_WORDS("remote"));
}

/* Asks for the commits at the edge of a shallow clone by name: a pull request's is on no branch. */
static status deepen(work_tree *tree, const char *remote, const char *amount, failure *why) {
    const char *edge = ask(tree, GIT_WORDS("rev-list", "--max-parents=0", "HEAD"));
    failure ignored;
    if (git_do(tree->root.string, NULL, GIT_WORDS(FETCH, amount, remote, edge), &ignored) ==
        STATUS_OK) {
        return STATUS_OK;
    }
    TRY(interrupt_check(why));
    return git_do(tree->root.string, NULL, GIT_WORDS(FETCH, amount, remote), why);
}

/* A branch, a tag or a full hash. */
static const char *fetch_named(work_tree *tree, const char *remote, const char *name) {
    const char *branch = path_within(name, remote) ? path_within(name, remote) : name;
    const char *wishes[] = {
        pool_format(&tree->strings, "+refs/heads/%s:refs/remotes/%s/%s", branch, remote, branch),
        name};
    const char *depth = is_shallow(tree) ? "--depth=50" : "--quiet";
    failure ignored;
    for (size_t i = 0; i < COUNT_OF(wishes) && wishes[i] && !interrupt_signal(); i++) {
        if (git_do(tree->root.string, NULL, GIT_WORDS(FETCH, depth, remote, wishes[i]), &ignored) ==
            STATUS_OK) {
            return resolve(tree, "FETCH_HEAD");
        }
    }
    return NULL;
}

static bool is_partial(work_tree *tree, const char *remote) {
    const char *key = pool_format(&tree->strings, "remote.%s.fetch", remote);
    const char *branches = key ? ask(tree, GIT_WORDS("config", "--get", key)) : NULL;
    return is_shallow(tree) || !branches || !strchr(branches, '*');
}

static const char *find_remotely(work_tree *tree, const char *name, bool *fetched) {
    const char *remote = find_remote(tree);
    if (!remote || !*name || strchr("-^+", name[0]) || strchr(name, ':')) {
        return NULL;
    }
    const char *commit = resolve(tree, pool_format(&tree->strings, "%s/%s", remote, name));
    if (commit || !is_partial(tree, remote)) {
        return commit;
    }
    *fetched = true;
    if (!strpbrk(name, "~^") && (commit = fetch_named(tree, remote, name))) {
        return commit;
    }
    failure ignored;
    return is_shallow(tree) && deepen(tree, remote, "--deepen=50", &ignored) == STATUS_OK
               ? resolve(tree, name)
               : NULL;
}

status commit_find(work_tree *tree, const char *name, found_commit *found, failure *why) {
    *found = (found_commit){name, resolve(tree, name)};
    found->commit = found->commit ? found->commit : find_remotely(tree, name, &found->fetched);
    TRY(interrupt_check(why));
    if (!found->commit) {
        return FAIL(why, STATUS_BAD_INPUT, "git knows no revision '%s'%s", name,
                    is_shallow(tree) ? " in this shallow clone, and could not fetch it; run git "
                                       "fetch --unshallow, or check out with fetch-depth: 0"
                                     : "");
    }
    return STATUS_OK;
}

static const char *remote_default(work_tree *tree, const char *remote) {
    static const char *const targets[] = {"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"};
    static const char answer[] = "ref: refs/heads/";
    pool *strings = &tree->strings;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *target = getenv(targets[i]);
        if (target && *target) {
            return pool_format(strings, "%s/%s", remote, target);
        }
    }
    const char *head = pool_format(strings, "refs/remotes/%s/HEAD", remote);
    const char *name = resolve(tree, head)
                           ? ask(tree, GIT_WORDS("symbolic-ref", "--quiet", "--short", head))
                           : NULL;
    const char *line = name ? NULL : ask(tree, GIT_WORDS("ls-remote", "--symref", remote, "HEAD"));
    if (line && string_starts_with(line, answer)) {
        line += strlen(answer);
        name = pool_format(strings, "%s/%.*s", remote, (int)strcspn(line, "\t"), line);
    }
    return name;
}

static status find_default(work_tree *tree, found_commit *found, failure *why) {
    static const char *const usual[] = {"main", "master"};
    const char *remote = find_remote(tree);
    const char *name = remote ? remote_default(tree, remote) : NULL;
    if (name && !resolve(tree, name)) {
        *found = (found_commit){name, fetch_named(tree, remote, name), true};
        return found->commit ? STATUS_OK
                             : FAIL(why, STATUS_BAD_INPUT,
                                    "this clone lacks the base branch %s, and git could not fetch "
                                    "it; fetch it, or name another: kgate diff BASE -- COMMAND",
                                    name);
    }
    for (size_t i = 0; i < 2 * COUNT_OF(usual) && !resolve(tree, name); i++) {
        name = usual[i % COUNT_OF(usual)];
        name = remote && i < COUNT_OF(usual) ? pool_format(&tree->strings, "%s/%s", remote, name)
                                             : name;
    }
    *found = (found_commit){name, resolve(tree, name)};
    return found->commit ? STATUS_OK
                         : FAIL(why, STATUS_BAD_INPUT,
                                "found no default branch, main or master%s; name the base: kgate "
                                "diff BASE -- COMMAND",
                                is_shallow(tree) ? " in this shallow clone" : "");
}

status commit_find_merge_base(work_tree *tree, const char *name, found_commit *found,
                              failure *why) {
    static const char *const amounts[] = {"--deepen=50", "--deepen=1000", "--unshallow"};
    if (!resolve(tree, "HEAD")) {
        return FAIL(why, STATUS_BAD_INPUT, "this repository has no commit yet");
    }
    TRY(name ? commit_find(tree, name, found, why) : find_default(tree, found, why));
    const char *remote = find_remote(tree);
    const char *tip = found->commit;
    for (size_t i = 0; !(found->commit = ask(tree, GIT_WORDS("merge-base", tip, "HEAD"))); i++) {
        TRY(interrupt_check(why));
        if (!is_shallow(tree)) {
            return FAIL(why, STATUS_BAD_INPUT, "%s and HEAD have no commit in common", found->name);
        }
        failure_set(why, "there is no more to fetch");
        if (!remote || i == COUNT_OF(amounts) ||
            deepen(tree, remote, amounts[i], why) != STATUS_OK) {
            failure_prefix(why,
                           "this shallow clone ends before HEAD meets %s; run git fetch "
                           "--unshallow, or check out with fetch-depth: 0",
                           found->name);
            return STATUS_UNAVAILABLE;
        }
        failure ignored;
        git_do(tree->root.string, NULL, GIT_WORDS(FETCH, amounts[i], remote, tip), &ignored);
        found->fetched = true;
    }
    *why = (failure){{0}};
    return STATUS_OK;
}
