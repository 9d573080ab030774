/* What git says about the working folder. Outside a repository, or without git, it says nothing. */
#ifndef KGATE_STORE_GIT_H
#define KGATE_STORE_GIT_H

#include "base/array.h"
#include "base/pool.h"
#include "base/status.h"
#include "base/text.h"

typedef struct {
    const char *commit, *branch; /* optional */
    bool dirty;                  /* a tracked file differs from the commit */
} git_state;

/* The strings of both go to `strings`. */
git_state git_read_state(pool *strings);
/* The full hash of a name such as HEAD~1 or v2.0, or NULL. */
const char *git_resolve(const char *name, pool *strings);

/* A NULL-terminated list, for the calls below. They run git on the repository of `folder`, whatever
 * repository the environment names, as it does in a hook. With no folder, git chooses. */
#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first line of git's output, or NULL when it fails or prints nothing. */
const char *git_line(const char *folder, const char *const *words, pool *strings);
/* Appends the entries of an output that `-z` separates. */
status git_list(const char *folder, const char *const *words, pool *strings, string_array *entries,
                failure *why);
/* A failure quotes git. `index` is optional, and stands in for the repository's own. */
status git_do(const char *folder, const char *index, const char *const *words, failure *why);

#endif
