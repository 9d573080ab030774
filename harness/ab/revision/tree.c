#include "ab/revision/tree.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "store/git.h"

/* Past either, a folder is taken whole. */
enum { MOST_IN_FOLDER = 1000, MOST_LOOSE = 10000 };

typedef struct {
    work_tree *tree;
    string_array named; /* by the command */
    bool ignored;
} survey;

status tree_open(work_tree *tree, failure *why) {
    const char *root = git_line(".", GIT_WORDS("rev-parse", "--show-toplevel"), &tree->strings);
    file_path here;
    if (!root || !realpath(root, tree->root.string) || !realpath(".", here.string) ||
        !path_within(here.string, tree->root.string)) {
        if (git_do(".", NULL, GIT_WORDS("rev-parse", "--show-toplevel"), why) == STATUS_OK) {
            failure_set(why, "git names no working tree that holds this folder");
        }
        failure_prefix(why, "revisions need a git repository");
        return STATUS_BAD_INPUT;
    }
    tree->here = pool_copy(&tree->strings, path_within(here.string, tree->root.string));
    return tree->here ? STATUS_OK : FAIL_MEMORY(why);
}

static bool any_matches(const char *const *patterns, const char *name) {
    while (*patterns && !glob_match(*patterns, name)) {
        patterns++;
    }
    return *patterns != NULL;
}

static bool is_environment(const char *path, const string_array *names) {
    static const char *const marks[] = {"pyvenv.cfg", "conda-meta", "*.dist-info", NULL};
    for (size_t i = 0; i < names->count; i++) {
        if (any_matches(marks, names->items[i])) {
            return true;
        }
    }
    return string_equal(path_last_part(path), "node_modules");
}

static loose_kind kind_of_file(const survey *state, const char *path, const char *whole) {
    static const char *const scripts[] = {"*.py", "*.sh", NULL};
    if (string_ends_with(path, ".pyc") || string_ends_with(path, ".ptx") ||
        file_is_compiled(whole)) {
        return LOOSE_COMPILED;
    }
    bool is_new_code = !state->ignored &&
                       (any_matches(scripts, path) || file_needs_compiling(path)) &&
                       !path_within_any(path, &state->named);
    return is_new_code ? LOOSE_SOURCE : LOOSE_DATA;
}

static status add(work_tree *tree, const char *path, loose_kind kind, failure *why) {
    bool fits = ARRAY_APPEND(&tree->loose, ((loose_entry){path, kind})) &&
                (kind != LOOSE_ENVIRONMENT || ARRAY_APPEND(&tree->environments, path));
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

/* Appends a folder's entries to `pending`, unless it is taken whole. */
static status visit_folder(survey *state, const char *path, string_array *pending, failure *why) {
    work_tree *tree = state->tree;
    string_array names = {0};
    status outcome =
        folder_list(path_join(tree->root.string, path).string, &tree->strings, &names, why);
    bool is_large = names.count > MOST_IN_FOLDER || tree->loose.count > MOST_LOOSE;
    loose_kind kind = is_environment(path, &names) ? LOOSE_ENVIRONMENT
                      : is_large                   ? LOOSE_BULK
                                                   : LOOSE_FOLDER;
    outcome = outcome == STATUS_OK ? add(tree, path, kind, why) : outcome;
    for (size_t i = 0; outcome == STATUS_OK && kind == LOOSE_FOLDER && i < names.count; i++) {
        const char *inner = pool_format(&tree->strings, "%s/%s", path, names.items[i]);
        outcome = inner && ARRAY_APPEND(pending, inner) ? STATUS_OK : FAIL_MEMORY(why);
    }
    ARRAY_FREE(&names);
    return outcome;
}

static status visit(survey *state, const char *path, string_array *pending, failure *why) {
    static const char *const unwanted[] = {"__pycache__", ".git", NULL};
    file_path whole = path_join(state->tree->root.string, path);
    struct stat facts;
    if (any_matches(unwanted, path_last_part(path)) || lstat(whole.string, &facts) != 0) {
        return STATUS_OK;
    }
    if (S_ISDIR(facts.st_mode)) {
        return visit_folder(state, path, pending, why);
    }
    return add(state->tree, path,
               S_ISLNK(facts.st_mode) ? LOOSE_DATA : kind_of_file(state, path, whole.string), why);
}

/* A script's untracked folder comes with it, for the sake of its helpers. */
static void widen_names(survey *state, const char *untracked) {
    for (size_t i = 0; i < state->named.count; i++) {
        if (path_within(state->named.items[i], untracked)) {
            state->named.items[i] = untracked;
        }
    }
}

static status survey_listed(survey *state, const char *repository, bool ignored, failure *why) {
    work_tree *tree = state->tree;
    string_array pending = {0};
    state->ignored = ignored;
    status outcome = git_list(path_join(tree->root.string, repository).string,
                              GIT_WORDS("ls-files", "-z", "--others", "--directory",
                                        "--exclude-standard", ignored ? "--ignored" : NULL),
                              &tree->strings, &pending, why);
    for (size_t i = 0; outcome == STATUS_OK && i < pending.count; i++) {
        char *path = pool_copy(&tree->strings, path_join(repository, pending.items[i]).string);
        if (path && string_ends_with(path, "/")) {
            path[strlen(path) - 1] = '\0';
            widen_names(state, path);
        }
        pending.items[i] = path;
        outcome = path ? STATUS_OK : FAIL_MEMORY(why);
    }
    /* Breadth first, so that the limit leaves whole only what lies deepest. */
    for (size_t i = 0; outcome == STATUS_OK && i < pending.count; i++) {
        outcome = visit(state, pending.items[i], &pending, why);
    }
    ARRAY_FREE(&pending);
    return outcome == STATUS_OK ? interrupt_check(why) : outcome;
}

static status add_submodules(work_tree *tree, const char *repository, string_array *repositories,
                             failure *why) {
    file_path folder = path_join(tree->root.string, repository);
    if (!path_exists(path_join(folder.string, ".gitmodules").string)) {
        return STATUS_OK;
    }
    string_array entries = {0};
    status outcome = git_list(folder.string, GIT_WORDS("ls-files", "-z", "--stage"), &tree->strings,
                              &entries, why);
    for (size_t i = 0; outcome == STATUS_OK && i < entries.count; i++) {
        const char *name = strchr(entries.items[i], '\t');
        if (name && string_starts_with(entries.items[i], "160000 ") &&
            path_exists(path_join(path_join(folder.string, name + 1).string, ".git").string)) {
            const char *path = pool_copy(&tree->strings, path_join(repository, name + 1).string);
            outcome = path && ARRAY_APPEND(repositories, path) ? STATUS_OK : FAIL_MEMORY(why);
        }
    }
    ARRAY_FREE(&entries);
    return outcome;
}

/* NULL unless it exists below the root. Its last part may be a link. */
static const char *find_typed(work_tree *tree, const char *typed) {
    file_path here = path_join(tree->root.string, tree->here);
    file_path whole = path_join(typed[0] == '/' ? "" : here.string, typed);
    if (!whole.string[0] || !path_exists(whole.string)) {
        return NULL;
    }
    file_path real = path_resolve(whole.string);
    const char *path = path_within(real.string, tree->root.string);
    return path && *path ? pool_copy(&tree->strings, path) : NULL;
}

static status add_named(survey *state, const char *word, failure *why) {
    work_tree *tree = state->tree;
    char *module = pool_copy(&tree->strings, word);
    if (!module) {
        return FAIL_MEMORY(why);
    }
    for (char *dot = module; (dot = strchr(dot, '.'));) {
        *dot = '/';
    }
    const char *forms[] = {word, module, pool_format(&tree->strings, "%s.py", module)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = forms[i] ? find_typed(tree, forms[i]) : NULL;
        bool is_tracked_folder = path && tree_tracks(tree, path);
        if (path && !is_tracked_folder && !ARRAY_APPEND(&state->named, path)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

/* A word may be a shell's command, or a test's name as in "test_model.py::test_decode". */
static status find_named(survey *state, const char *const *words, failure *why) {
    for (; *words; words++) {
        TRY(add_named(state, *words, why));
        char *rest = pool_copy(&state->tree->strings, *words);
        for (const char *part; (part = strsep(&rest, " \t\n:;=&|'\""));) {
            if (*part && !string_equal(part, *words)) {
                TRY(add_named(state, part, why));
            }
        }
    }
    return STATUS_OK;
}

static status survey_all(survey *state, string_array *repositories, failure *why) {
    if (!ARRAY_APPEND(repositories, "")) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < repositories->count; i++) {
        TRY(survey_listed(state, repositories->items[i], true, why));
        TRY(survey_listed(state, repositories->items[i], false, why));
        TRY(add_submodules(state->tree, repositories->items[i], repositories, why));
    }
    return STATUS_OK;
}

status tree_survey(work_tree *tree, const string_array *common, const char *const *words,
                   failure *why) {
    for (size_t i = 0; i < common->count; i++) {
        const char *path = find_typed(tree, common->items[i]);
        if (!path) {
            return FAIL(why, STATUS_BAD_INPUT, "--share %s names no file or folder inside %s",
                        common->items[i], tree->root.string);
        }
        if (!ARRAY_APPEND(&tree->common, path)) {
            return FAIL_MEMORY(why);
        }
    }
    survey state = {.tree = tree};
    string_array repositories = {0};
    status outcome = find_named(&state, words, why);
    outcome = outcome == STATUS_OK ? survey_all(&state, &repositories, why) : outcome;
    ARRAY_FREE(&repositories);
    ARRAY_FREE(&state.named);
    return outcome;
}

status tree_changes(work_tree *tree, const char *from, const char *to, string_array *paths,
                    failure *why) {
    enum { STATUS_LETTERS = 3 };
    const char *root = tree->root.string;
    TRY(git_list(root, GIT_WORDS("diff-tree", "-r", "-z", "--name-only", from, to ? to : "HEAD"),
                 &tree->strings, paths, why));
    size_t committed = paths->count;
    /* Not `git diff`, which rewrites the index. */
    if (!to) {
        TRY(git_list(root, GIT_WORDS("status", "--porcelain", "-z", "-uno", "--no-renames"),
                     &tree->strings, paths, why));
    }
    for (size_t i = committed; i < paths->count; i++) {
        paths->items[i] += STATUS_LETTERS;
    }
    for (size_t i = 0, count = paths->count; i < count; i++) {
        if (path_exists(path_join(path_join(root, paths->items[i]).string, ".git").string)) {
            TRY(git_list(root,
                         GIT_WORDS("ls-files", "-z", "--recurse-submodules", "--", paths->items[i]),
                         &tree->strings, paths, why));
        }
    }
    return STATUS_OK;
}

bool tree_tracks(work_tree *tree, const char *path) {
    return git_line(
               tree->root.string,
               GIT_WORDS("--literal-pathspecs", "ls-files", "--recurse-submodules", "--", path),
               &tree->strings) != NULL;
}

void tree_free(work_tree *tree) {
    ARRAY_FREE(&tree->loose);
    ARRAY_FREE(&tree->environments);
    ARRAY_FREE(&tree->common);
    pool_free(&tree->strings);
}
