#include "ab/revision/proof.h"

#include <sys/stat.h>

#include "ab/revision/visit.h"

typedef struct {
    const checkout *side, *other;
    const string_array *changed;
    name_table changed_names; /* their last parts */
    file_path kgate;          /* the folder of kgate's own libraries */
    footprint *own;
} proof;

static bool has_content(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0;
}

/* NULL for what is neither code nor data of the project. */
static const char *in_project(const proof *state, const char *real, const char *root) {
    const char *path = path_within(real, root);
    bool is_apart = !path || path_within_any(path, &state->side->tree->environments) ||
                    path_within(path, ".git") || strstr(path, "/.git/") ||
                    path_within(real, state->kgate.string);
    return is_apart ? NULL : path;
}

static status check_borrowed(const proof *state, const char *real, const char *path, unsigned uses,
                             failure *why) {
    const checkout *side = state->side;
    if (path_within_any(path, &side->tree->common)) {
        return STATUS_OK;
    }
    file_path own = path_join(side->root.string, path);
    bool is_built = (uses & USE_RAN) && checkout_was_given(side, path) && file_is_compiled(real);
    if (!is_built && files_are_equal(real, own.string)) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_UNAVAILABLE,
                "%s used the working tree's %s in place of its own, by a path that cannot be "
                "redirected; reach it by a relative path, or give --share %s if both sides are "
                "meant to use it",
                side->title, real, path);
}

static status note_use(proof *state, const char *real, unsigned uses, failure *why) {
    const checkout *side = state->side;
    const char *path = in_project(state, real, side->root.string);
    if (!path && !path_within(real, side->scratch.string) &&
        (path = in_project(state, real, side->tree->root.string))) {
        TRY(uses & USE_MADE ? STATUS_OK : check_borrowed(state, real, path, uses, why));
    }
    return path ? footprint_add(state->own, path, uses, why) : STATUS_OK;
}

/* Whether installing the project's `path` would give `real`. */
static bool installs_as(const proof *state, const char *path, const char *real) {
    static const char *const sources[] = {"src", "python", "lib"};
    static const char *const recipes[] = {"pyproject.toml", "setup.py"};
    const char *packages = strstr(real, "-packages/");
    const char *tail = packages ? packages + strlen("-packages") : NULL;
    file_path whole = path_join(state->side->root.string, path);
    if (!tail || strlen(tail) > strlen(path) + 1 || !string_ends_with(whole.string, tail)) {
        return false;
    }
    whole.string[strlen(whole.string) - strlen(tail)] = '\0';
    bool holds_packages = string_equal(whole.string, state->side->root.string);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        holds_packages |= string_equal(path_last_part(whole.string), sources[i]);
    }
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        holds_packages |= path_exists(path_join(whole.string, recipes[i]).string);
    }
    return holds_packages;
}

static status check_copy(const proof *state, const char *real, failure *why) {
    const checkout *side = state->side;
    const char *name = path_last_part(real);
    const char *inner = path_within(real, side->root.string);
    bool is_own = inner && side->commit && !checkout_was_given(side, inner);
    if (is_own || names_find(&state->changed_names, name, strlen(name)) == NO_NAME) {
        return STATUS_OK;
    }
    for (size_t i = 0; i < state->changed->count; i++) {
        const char *path = state->changed->items[i];
        if (!string_equal(path_last_part(path), name) || footprint_uses(state->own, path) ||
            files_are_equal(real, path_join(side->root.string, path).string)) {
            continue;
        }
        bool is_others = state->other->tree && (side->commit || !inner) && has_content(real) &&
                         files_are_equal(real, path_join(state->other->root.string, path).string);
        if (is_others || installs_as(state, path, real)) {
            return FAIL(why, STATUS_UNAVAILABLE,
                        "%s used the copy %s in place of its own %s; install the project with pip "
                        "install -e, or renew that copy with --build",
                        side->title, real, path);
        }
    }
    return STATUS_OK;
}

/* NULL when there is none. */
static const char *first_compiled_source(const string_array *changed, const string_array *common) {
    for (size_t i = 0; i < changed->count; i++) {
        if (file_needs_compiling(changed->items[i]) &&
            !path_within_any(changed->items[i], common)) {
            return changed->items[i];
        }
    }
    return NULL;
}

/* Among packages, that may be a dependency which the first build installed for both. */
static status check_builder(const proof *state, const char *real, unsigned uses, failure *why) {
    const checkout *side = state->side;
    const checkout *other = state->other;
    int64_t changed_ns = uses & USE_RAN ? file_changed_ns(real) : 0;
    bool is_ours = changed_ns > side->build_began_ns && changed_ns <= side->build_ended_ns;
    if (changed_ns <= other->build_began_ns || changed_ns > other->build_ended_ns || is_ours ||
        strstr(real, "-packages/") || !first_compiled_source(state->changed, &side->tree->common)) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_UNAVAILABLE,
                "%s ran %s as %s had built it; build into a folder inside the repository",
                side->title, real, other->title);
}

static status check_reads(proof *state, const footprint *used, footprint *reads, failure *why) {
    for (name_id id = 1; id < used->uses.count; id++) {
        file_path real;
        if ((used->uses.items[id] & USE_READ) &&
            realpath(names_string(&used->paths, id), real.string) && !path_is_folder(real.string)) {
            TRY(footprint_add(reads, real.string, used->uses.items[id], why));
        }
    }
    if (reads->uses.count == 0) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "cannot see which files %s used: the program is static or set-uid, or TMPDIR "
                    "has a space or a colon",
                    state->side->title);
    }
    for (name_id id = 1; id < reads->uses.count; id++) {
        TRY(note_use(state, names_string(&reads->paths, id), reads->uses.items[id], why));
    }
    for (size_t i = 0; i < state->changed->count; i++) {
        const char *name = path_last_part(state->changed->items[i]);
        if (names_intern(&state->changed_names, name, strlen(name)) == NO_NAME) {
            return FAIL_MEMORY(why);
        }
    }
    for (name_id id = 1; id < reads->uses.count; id++) {
        TRY(check_copy(state, names_string(&reads->paths, id), why));
        TRY(check_builder(state, names_string(&reads->paths, id), reads->uses.items[id], why));
    }
    return STATUS_OK;
}

status proof_check_side(const checkout *side, const checkout *other, const string_array *changed,
                        footprint *own, failure *why) {
    proof state = {side, other, changed, .own = own};
    TRY(path_installed("lib/kgate", &state.kgate, why));
    footprint used = {0};
    footprint reads = {0};
    status outcome = footprint_read(visit_log(side).string, &used, why);
    outcome = outcome == STATUS_OK ? check_reads(&state, &used, &reads, why) : outcome;
    names_free(&state.changed_names);
    footprint_free(&used);
    footprint_free(&reads);
    return outcome;
}

/* Whether the command compiled for itself, or ran something compiled in the repository, which is
 * then tracked, shared by the user, or made on both sides. */
static bool covers_compiled_code(const work_tree *tree, const footprint *own) {
    for (name_id id = 1; id < own->uses.count; id++) {
        const char *path = names_string(&own->paths, id);
        if (file_needs_compiling(path) ||
            file_is_compiled(path_join(tree->root.string, path).string)) {
            return true;
        }
    }
    return false;
}

status proof_check_unbuilt(work_tree *tree, const string_array *changed, const footprint *own,
                           const footprint *other, failure *why) {
    for (name_id id = 1; id < own->uses.count; id++) {
        const char *path = names_string(&own->paths, id);
        if (!footprint_uses(other, path) && !(own->uses.items[id] & USE_MADE) &&
            !path_within_any(path, &tree->common) &&
            file_is_compiled(path_join(tree->root.string, path).string) &&
            !tree_tracks(tree, path)) {
            return FAIL(why, STATUS_UNAVAILABLE,
                        "the command uses %s, which was built in the working tree; give --build "
                        "COMMAND to build each side's own, or --share %s if the change does not "
                        "touch it",
                        path, path);
        }
    }
    const char *source = first_compiled_source(changed, &tree->common);
    return !source || covers_compiled_code(tree, own)
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE,
                      "the change touches %s, which nothing compiled; give --build COMMAND, or "
                      "--build true if the command does not depend on it",
                      source);
}

status proof_check_use(const footprint *one, const footprint *other, failure *why) {
    return one->uses.count + other->uses.count > 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE,
                      "the command used no file of this repository, so both sides ran the same "
                      "code; run the repository's own, or install it with pip install -e");
}
