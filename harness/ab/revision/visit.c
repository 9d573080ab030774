#include "ab/revision/visit.h"

#include <errno.h>
#include <unistd.h>

#include "ab/library/record.h"
#include "base/embed.h"

EMBED_TEXT(python_redirection, "harness/ab/revision/redirect.py");

#define SEPARATORS " \t\n:;,=\"'()<>|&"

static bool starts_a_path(const char *word, const char *at) {
    bool after_flag = at - word >= 2 && at[-2] == '-'; /* -I/usr/include */
    return *at == '/' && (at == word || strchr(SEPARATORS, at[-1]) || after_flag);
}

/* The root's own name may hold separators. */
static size_t path_length(const char *at, const char *root) {
    size_t known = string_starts_with(at, root) ? strlen(root) : 0;
    return known + strcspn(at + known, SEPARATORS);
}

const char *visit_word(side_visit *visit, const char *word) {
    const checkout *side = visit->side;
    if (!word || !side || !side->commit) {
        return word;
    }
    text moved = {0};
    for (const char *at = word; *at;) {
        size_t length = starts_a_path(word, at) ? path_length(at, side->tree->root.string) : 1;
        const char *path =
            length > 1 && length < PATH_MAX ? pool_copy_bytes(&visit->strings, at, length) : NULL;
        if (path) {
            text_append(&moved, checkout_redirect(side, path).string);
            text_append(&moved, at[length - 1] == '/' && moved.length > 0 &&
                                        moved.bytes[moved.length - 1] != '/'
                                    ? "/"
                                    : "");
        } else {
            text_append_bytes(&moved, at, length);
        }
        at += length;
    }
    const char *copy = pool_copy(&visit->strings, text_string(&moved));
    visit->strings.exhausted |= moved.exhausted;
    text_free(&moved);
    return copy;
}

const char *const *visit_words(side_visit *visit, const char *const *words) {
    size_t count = 0;
    while (words[count]) {
        count++;
    }
    const char **moved = pool_alloc(&visit->strings, count + 1, sizeof *moved);
    for (size_t i = 0; moved && i < count; i++) {
        moved[i] = visit_word(visit, words[i]);
    }
    return moved;
}

status visit_check_memory(const side_visit *visit, failure *why) {
    return visit->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

static bool assigns(const char *entry, const char *name) {
    return string_starts_with(entry, name) && entry[strlen(name)] == '=';
}

static void add(side_visit *visit, const char *entry) {
    visit->strings.exhausted |= !entry || !ARRAY_APPEND(&visit->environment, entry);
}

/* With `keep`, it goes before the list that the variable holds. */
static void assign(side_visit *visit, const char *name, const char *value, bool keep) {
    string_array *all = &visit->environment;
    const char *old = "";
    for (size_t i = 0; i < all->count; i++) {
        if (assigns(all->items[i], name)) {
            old = keep ? all->items[i] + strlen(name) + 1 : "";
            all->items[i--] = all->items[--all->count];
        }
    }
    add(visit, pool_format(&visit->strings, "%s=%s%s%s", name, value, *old ? ":" : "", old));
}

static void inherit(side_visit *visit) {
    for (char **entry = environ; *entry; entry++) {
        bool names_repository = assigns(*entry, "GIT_DIR") || assigns(*entry, "GIT_WORK_TREE") ||
                                assigns(*entry, "GIT_INDEX_FILE");
        if (!names_repository || !visit->side->commit) {
            add(visit, assigns(*entry, "TMPDIR") ? *entry : visit_word(visit, *entry));
        }
    }
}

/* The working tree gets it too, to no effect, so that it costs both sides the same time. */
static status redirect_python(side_visit *visit, failure *why) {
    const checkout *side = visit->side;
    file_path folder = path_join(side->scratch.string, "python");
    file_path module = path_join(folder.string, "sitecustomize.py");
    if (!path_exists(module.string)) {
        TRY(file_write(module.string, python_redirection, strlen(python_redirection), why));
    }
    file_path kgate;
    TRY(path_installed("lib/kgate", &kgate, why));
    text kept = {0};
    text_format(&kept, "%s\n%s", side->scratch.string, kgate.string);
    for (size_t i = 0; i < side->tree->environments.count; i++) {
        text_format(&kept, "\n%s/%s", side->tree->root.string, side->tree->environments.items[i]);
    }
    assign(visit, "PYTHONPATH", folder.string, true);
    assign(visit, REDIRECT_FROM_VARIABLE, side->tree->root.string, false);
    assign(visit, REDIRECT_TO_VARIABLE, side->root.string, false);
    assign(visit, "KGATE_REDIRECT_KEEP", text_string(&kept), false);
    visit->strings.exhausted |= kept.exhausted;
    text_free(&kept);
    return STATUS_OK;
}

file_path visit_log(const checkout *side) {
    return path_join(side->scratch.string, "footprint");
}

static status watch(side_visit *visit, failure *why) {
    file_path log = visit_log(visit->side);
    /* The loader's lists cannot hold a space, as the place where kgate is installed may. */
    file_path link = path_join(visit->side->scratch.string, "footprint.so");
    if (!path_exists(log.string)) {
        file_path library;
        TRY(path_installed(FOOTPRINT_LIBRARY, &library, why));
        if (access(library.string, R_OK) != 0 || symlink(library.string, link.string) != 0) {
            return FAIL(why, STATUS_UNAVAILABLE, "cannot use %s: %s", library.string,
                        strerror(errno));
        }
        TRY(file_write(log.string, "", 0, why));
    }
    assign(visit, FOOTPRINT_LOG_VARIABLE, log.string, false);
    assign(visit, "LD_PRELOAD", link.string, true);
    assign(visit, "LD_AUDIT", link.string, true);
    assign(visit, "ASAN_OPTIONS", "verify_asan_link_order=0", true);
    return STATUS_OK;
}

status visit_begin(const checkout *side, bool watched, side_visit *visit, failure *why) {
    *visit = (side_visit){.side = side};
    if (!side) {
        return STATUS_OK;
    }
    file_path here = path_join(side->root.string, side->tree->here);
    inherit(visit);
    assign(visit, "PWD", here.string, false);
    /* `uv run` would point the user's environment at the checkout. */
    if (side->commit && side->tree->environments.count > 0) {
        assign(visit, "UV_NO_SYNC", "1", false);
    }
    TRY(redirect_python(visit, why));
    TRY(watched ? watch(visit, why) : STATUS_OK);
    visit->strings.exhausted |= !ARRAY_APPEND(&visit->environment, NULL);
    TRY(visit_check_memory(visit, why));
    if (chdir(here.string) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot enter %s: %s", here.string, strerror(errno));
    }
    visit->home_environment = environ;
    environ = (char **)visit->environment.items;
    return STATUS_OK;
}

void visit_end(side_visit *visit) {
    if (visit->home_environment) {
        const work_tree *tree = visit->side->tree;
        environ = visit->home_environment;
        (void)!chdir(path_join(tree->root.string, tree->here).string);
    }
    ARRAY_FREE(&visit->environment);
    pool_free(&visit->strings);
    *visit = (side_visit){0};
}
