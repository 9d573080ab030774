#include "ab/revision/checkout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ab/revision/export.h"
#include "base/interrupt.h"

/* Small files are copied, so that a side can change its own. The rest are linked. */
enum { LARGEST_COPY = 4 << 20, ALL_COPIES = 64 << 20 };

static status make_link(const char *target, const char *path, failure *why) {
    return symlink(target, path) == 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "cannot create %s: %s", path, strerror(errno));
}

static status link_beside(const checkout *copy, const char *folder, failure *why) {
    pool strings = {0};
    string_array names = {0};
    status outcome = folder_list(folder, &strings, &names, why);
    for (size_t i = 0; outcome == STATUS_OK && i < names.count; i++) {
        file_path real = path_join(folder, names.items[i]);
        if (!path_within(copy->tree->root.string, real.string)) {
            outcome =
                make_link(real.string, path_join(copy->mirror.string, real.string + 1).string, why);
        }
    }
    ARRAY_FREE(&names);
    pool_free(&strings);
    return outcome;
}

static status make_mirror(checkout *copy, failure *why) {
    const char *root = copy->tree->root.string;
    TRY(path_format(&copy->mirror, why, "%s/mirror", copy->scratch.string));
    TRY(path_format(&copy->root, why, "%s%s", copy->mirror.string, root));
    TRY(folder_create(copy->root.string, why));
    for (const char *slash = root; slash && slash[1]; slash = strchr(slash + 1, '/')) {
        file_path folder;
        TRY(path_format(&folder, why, "%.*s", (int)(slash + 1 - root), root));
        TRY(link_beside(copy, folder.string, why));
    }
    return STATUS_OK;
}

file_path checkout_redirect(const checkout *copy, const char *path) {
    const work_tree *tree = copy->tree;
    const char *inner = path_within(path, tree->root.string);
    file_path real = path_resolve(path);
    inner = inner ? inner : path_within(real.string, tree->root.string);
    bool stays = !inner || path_within_any(inner, &tree->environments) ||
                 path_within(real.string, copy->scratch.string);
    return stays ? path_join(path, "") : path_join(copy->root.string, inner);
}

/* Makes `path` a link like `model`, but one that stays on this side. */
static status copy_link(const checkout *copy, const char *model, const char *path, failure *why) {
    file_path target = {{0}};
    if (readlink(model, target.string, sizeof target.string - 1) < 0) {
        return STATUS_OK;
    }
    if (target.string[0] == '/') {
        target = checkout_redirect(copy, target.string);
    }
    unlink(path);
    return make_link(target.string, path, why);
}

/* It keeps its time, so that make takes it for older than the commit's files. */
static status copy_file(const char *from, const struct stat *facts, const char *to, failure *why) {
    text content = {0};
    failure unreadable;
    status outcome = file_read(from, LARGEST_COPY, &content, &unreadable) == STATUS_OK
                         ? file_write(to, text_string(&content), content.length, why)
                         : make_link(from, to, why);
    if (content.length == (size_t)facts->st_size) {
        chmod(to, facts->st_mode & 0777);
        utimensat(AT_FDCWD, to, (struct timespec[]){facts->st_atim, facts->st_mtim},
                  AT_SYMLINK_NOFOLLOW);
    }
    text_free(&content);
    return outcome;
}

/* Never through a link, which could lead into the working tree, nor where the commit has a file. */
static bool make_room(const checkout *copy, const char *path) {
    file_path whole = path_join(copy->root.string, path);
    failure ignored;
    if (path_exists(whole.string)) {
        return false;
    }
    file_path real = path_resolve(whole.string);
    return string_equal(real.string, whole.string) &&
           folder_create_parent(whole.string, &ignored) == STATUS_OK;
}

/* `budget` is how many bytes may still be copied. */
static status give(checkout *copy, const char *path, off_t *budget, failure *why) {
    file_path from = path_join(copy->tree->root.string, path);
    file_path to = path_join(copy->root.string, path);
    struct stat facts;
    if (lstat(from.string, &facts) != 0 || !make_room(copy, path)) {
        return STATUS_OK;
    }
    if (names_intern(&copy->given, path, strlen(path)) == NO_NAME) {
        return FAIL_MEMORY(why);
    }
    if (S_ISLNK(facts.st_mode)) {
        return copy_link(copy, from.string, to.string, why);
    }
    if (!S_ISREG(facts.st_mode) || facts.st_size > LARGEST_COPY || facts.st_size >= *budget) {
        return make_link(from.string, to.string, why);
    }
    *budget -= facts.st_size;
    return copy_file(from.string, &facts, to.string, why);
}

static status give_common(checkout *copy, failure *why) {
    const work_tree *tree = copy->tree;
    off_t budget = ALL_COPIES;
    for (size_t i = 0; i < tree->common.count; i++) {
        file_path own = path_join(copy->root.string, tree->common.items[i]);
        file_path real = path_resolve(own.string);
        if (string_equal(real.string, own.string)) {
            folder_discard(own.string);
        }
        TRY(give(copy, tree->common.items[i], &budget, why));
    }
    for (size_t i = 0; i < tree->environments.count; i++) {
        TRY(give(copy, tree->environments.items[i], &budget, why));
    }
    return STATUS_OK;
}

static status fill(checkout *copy, string_array *links, failure *why) {
    TRY(make_mirror(copy, why));
    TRY(export_commit(copy->tree->root.string, copy->commit, copy->root.string,
                      &copy->tree->strings, links, why));
    for (size_t i = 0; i < links->count; i++) {
        TRY(copy_link(copy, links->items[i], links->items[i], why));
    }
    TRY(give_common(copy, why));
    return folder_create(path_join(copy->root.string, copy->tree->here).string, why);
}

status checkout_make(work_tree *tree, const char *commit, const char *title, checkout *made,
                     failure *why) {
    *made = (checkout){.tree = tree, .commit = commit, .title = title, .root = tree->root};
    file_path scratch;
    TRY(folder_create_temporary(&scratch, why));
    made->scratch = scratch;
    string_array links = {0};
    status outcome = commit ? fill(made, &links, why) : STATUS_OK;
    ARRAY_FREE(&links);
    TRY(interrupt_check(why));
    if (outcome != STATUS_OK) {
        failure_prefix(why, "cannot check out %s", title);
    }
    return outcome;
}

status checkout_add_data(checkout *copy, failure *why) {
    off_t budget = ALL_COPIES;
    for (size_t i = 0; copy->commit && i < copy->tree->loose.count; i++) {
        const loose_entry *entry = &copy->tree->loose.items[i];
        if (entry->kind == LOOSE_DATA || entry->kind == LOOSE_BULK) {
            TRY(give(copy, entry->path, &budget, why));
        } else if (entry->kind == LOOSE_FOLDER && make_room(copy, entry->path)) {
            /* It is there for outputs. One with only new code would be an empty package. */
            file_path folder = path_join(copy->tree->root.string, entry->path);
            if (!path_exists(path_join(folder.string, "__init__.py").string)) {
                TRY(folder_create(path_join(copy->root.string, entry->path).string, why));
            }
        }
    }
    return STATUS_OK;
}

bool checkout_was_given(const checkout *copy, const char *path) {
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        if (names_find(&copy->given, path, (size_t)(end - path)) != NO_NAME) {
            return true;
        }
    }
    return false;
}

void checkout_free(checkout *copy) {
    folder_discard(copy->scratch.string);
    names_free(&copy->given);
    *copy = (checkout){0};
}
