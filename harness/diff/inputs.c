#include "diff/inputs.h"

#include <dirent.h>

#include "base/clock.h"

static status add_lasting(const checkout *base, const char *path, unsigned uses, footprint *inputs,
                          failure *why) {
    const char *mirrored = path_within(path, base->mirror.string);
    if (mirrored) {
        return footprint_add(inputs, path_join("/", mirrored).string, uses, why);
    }
    return path_within(path, base->scratch.string) ? STATUS_OK
                                                   : footprint_add(inputs, path, uses, why);
}

status inputs_collect(const checkout *base, const footprint *used, footprint *inputs,
                      failure *why) {
    for (name_id id = 1; id < used->uses.count; id++) {
        const char *path = names_string(&used->paths, id);
        unsigned uses = used->uses.items[id];
        file_path real = path_resolve(path);
        const char *inner = path_within(real.string, base->root.string);
        /* The commit holds it, or the build made it from inputs that are listed. */
        if (inner && path_exists(real.string) && !path_is_folder(real.string) &&
            !checkout_was_given(base, inner)) {
            uses = USE_MADE;
        }
        TRY(add_lasting(base, path, uses, inputs, why));
        TRY(add_lasting(base, real.string, uses, inputs, why));
    }
    return STATUS_OK;
}

static int64_t time_ns(const struct timespec *time) {
    return time->tv_sec * NS_PER_SECOND + time->tv_nsec;
}

/* No program can set a file's change time back. */
uint64_t inputs_file_state(const struct stat *facts) {
    int64_t parts[] = {(int64_t)facts->st_ino, facts->st_size, time_ns(&facts->st_mtim),
                       time_ns(&facts->st_ctim)};
    return hash_bytes(parts, sizeof parts);
}

static uint64_t listing_state(const char *folder, const footprint *inputs) {
    uint64_t sum = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (!string_equal(name, "__pycache__") &&
            !(footprint_uses(inputs, path_join(folder, name).string) & USE_MADE)) {
            sum += hash_bytes(name, strlen(name));
        }
    }
    if (listing) {
        closedir(listing);
    }
    return sum;
}

/* A file that git begins to track, or to ignore, is no longer given to a checkout, or now is. */
static uint64_t giving_state(const work_tree *tree, const footprint *inputs) {
    uint64_t sum = 0;
    for (size_t i = 0; i < tree->loose.count; i++) {
        file_path path = path_join(tree->root.string, tree->loose.items[i].path);
        unsigned uses = footprint_uses(inputs, path.string);
        if (tree->loose.items[i].kind == LOOSE_DATA && uses && !(uses & USE_MADE)) {
            sum += hash_bytes(path.string, strlen(path.string));
        }
    }
    return sum;
}

bool inputs_state(const work_tree *tree, const footprint *inputs, int64_t since_ns,
                  uint64_t *state) {
    *state = giving_state(tree, inputs);
    for (name_id id = 1; id < inputs->uses.count; id++) {
        const char *path = names_string(&inputs->paths, id);
        unsigned uses = inputs->uses.items[id];
        struct stat facts;
        if ((uses & USE_MADE) || stat(path, &facts) != 0) {
            continue;
        }
        uint64_t parts[] = {*state, id, facts.st_mode & S_IFMT, 0};
        if (S_ISREG(facts.st_mode) && time_ns(&facts.st_ctim) >= since_ns) {
            return false;
        }
        if (S_ISREG(facts.st_mode)) {
            parts[3] = inputs_file_state(&facts);
        } else if (S_ISDIR(facts.st_mode) && (uses & (USE_LISTED | USE_READ))) {
            parts[3] = listing_state(path, inputs);
        } else if (uses & USE_READ) {
            return false; /* a pipe or a device gives something else each time */
        }
        *state = hash_bytes(parts, sizeof parts);
    }
    return true;
}
