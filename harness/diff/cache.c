#include "diff/cache.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ab/revision/visit.h"
#include "diff/inputs.h"
#include "store/store.h"

enum { MOST_KEPT = 32, LARGEST_LIST = 256 << 20 };

static uint64_t hash_environment(void) {
    static const char *const passing[] = {"_=", "OLDPWD=", "SHLVL="};
    uint64_t sum = 0;
    for (char **entry = environ; *entry; entry++) {
        bool counts = true;
        for (size_t i = 0; i < COUNT_OF(passing); i++) {
            counts &= !string_starts_with(*entry, passing[i]);
        }
        sum += counts ? hash_bytes(*entry, strlen(*entry)) : 0;
    }
    return sum;
}

static file_path find_folder(void) {
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (caches && caches[0] == '/') {
        return path_join(caches, "kgate/diff");
    }
    return home && home[0] == '/' ? path_join(home, ".cache/kgate/diff") : (file_path){{0}};
}

base_cache cache_open(const work_tree *tree, const char *commit, const string_array *settings,
                      bool needs_gpu) {
    base_cache cache = {tree, .began_ns = file_clock_ns()};
    struct stat program;
    failure ignored;
    text key = {0};
    bool known = stat("/proc/self/exe", &program) == 0 &&
                 (!needs_gpu || file_read("/proc/sys/kernel/random/boot_id", PATH_MAX, &key,
                                          &ignored) == STATUS_OK);
    text_format(&key, "%s %s/%s %" PRIx64 " %" PRIx64, commit, tree->root.string, tree->here,
                hash_environment(), known ? inputs_file_state(&program) : 0);
    for (size_t i = 0; i < settings->count; i++) {
        text_append_bytes(&key, settings->items[i], strlen(settings->items[i]) + 1);
    }
    file_path folder = find_folder();
    if (!known || key.exhausted || !folder.string[0] ||
        path_format(&cache.stem, &ignored, "%s/%016" PRIx64, folder.string,
                    hash_bytes(key.bytes, key.length)) != STATUS_OK) {
        cache.stem.string[0] = '\0';
    }
    text_free(&key);
    return cache;
}

static file_path part(const char *stem, const char *ending) {
    file_path path;
    failure ignored;
    return path_format(&path, &ignored, "%s%s", stem, ending) == STATUS_OK ? path
                                                                           : (file_path){{0}};
}

/* The list is the run's UUID, the state of its inputs, and then "USES PATH" for each: absolute for
 * an input, and relative for what it used of the repository. Each ends with a NUL. */
static void append_paths(const footprint *used, text *list) {
    for (name_id id = 1; id < used->uses.count; id++) {
        text_format(list, "%u %s", used->uses.items[id], names_string(&used->paths, id));
        text_append_bytes(list, "", 1);
    }
}

static status read_list(const text *list, footprint *inputs, footprint *own, uint64_t *state,
                        failure *why) {
    size_t at = strlen(text_string(list)) + 1;
    *state = at < list->length ? strtoull(list->bytes + at, NULL, 16) : 0;
    while (at < list->length && (at += strlen(list->bytes + at) + 1) < list->length) {
        char *path = NULL;
        unsigned uses = (unsigned)strtoul(list->bytes + at, &path, 10);
        path += *path == ' ';
        TRY(footprint_add(path[0] == '/' ? inputs : own, path, uses, why));
    }
    return STATUS_OK;
}

bool cache_load(const base_cache *cache, run_record *run, footprint *own) {
    text list = {0};
    footprint inputs = {0};
    run_store *store = NULL;
    uint64_t then = 0;
    uint64_t now = 0;
    failure why;
    bool fresh =
        cache->stem.string[0] &&
        file_read(part(cache->stem.string, ".files").string, LARGEST_LIST, &list, &why) ==
            STATUS_OK &&
        read_list(&list, &inputs, own, &then, &why) == STATUS_OK &&
        inputs_state(cache->tree, &inputs, cache->began_ns, &now) && now == then &&
        store_open(part(cache->stem.string, ".db").string, STORE_READ, &store, &why) == STATUS_OK &&
        store_load(store, "id:1", NULL, run, &why) == STATUS_OK &&
        string_equal(run->uuid, text_string(&list));
    store_close(store);
    footprint_free(&inputs);
    text_free(&list);
    if (!fresh) {
        run_free(run);
        footprint_free(own);
    }
    return fresh;
}

void cache_drop(const base_cache *cache) {
    if (cache->stem.string[0]) {
        unlink(part(cache->stem.string, ".files").string);
        unlink(part(cache->stem.string, ".db").string);
    }
}

static void drop_oldest(void) {
    glob_t found;
    if (glob(path_join(find_folder().string, "*.files").string, 0, NULL, &found) != 0) {
        return;
    }
    char *oldest = NULL;
    time_t earliest = 0;
    for (size_t i = 0; found.gl_pathc > MOST_KEPT && i < found.gl_pathc; i++) {
        struct stat facts;
        if (stat(found.gl_pathv[i], &facts) == 0 && (!oldest || facts.st_mtime < earliest)) {
            oldest = found.gl_pathv[i];
            earliest = facts.st_mtime;
        }
    }
    if (oldest && unlink(oldest) == 0) {
        *strrchr(oldest, '.') = '\0';
        unlink(part(oldest, ".db").string);
    }
    globfree(&found);
}

static status write_run(const base_cache *cache, run_record *run, failure *why) {
    file_path draft;
    TRY(path_format(&draft, why, "%s.%d.part", cache->stem.string, (int)getpid()));
    TRY(folder_create_parent(draft.string, why));
    run_store *store = NULL;
    status outcome = store_open(draft.string, STORE_WRITE, &store, why);
    outcome = outcome == STATUS_OK ? store_save(store, run, why) : outcome;
    store_close(store);
    run->id = 0;
    if (outcome != STATUS_OK || rename(draft.string, part(cache->stem.string, ".db").string) != 0) {
        unlink(draft.string);
        return STATUS_UNAVAILABLE;
    }
    return STATUS_OK;
}

void cache_save(const base_cache *cache, const checkout *base, const string_array *outputs,
                run_record *run, const footprint *own) {
    footprint used = {0};
    footprint inputs = {0};
    text list = {0};
    uint64_t state = 0;
    failure why;
    bool keeps = cache->stem.string[0] &&
                 footprint_read(visit_log(base).string, &used, &why) == STATUS_OK &&
                 !used.used_network && inputs_collect(base, &used, &inputs, &why) == STATUS_OK;
    for (size_t i = 0; keeps && i < outputs->count; i++) {
        const char *typed = outputs->items[i];
        file_path here = path_join(cache->tree->root.string, cache->tree->here);
        file_path output = path_resolve(path_join(*typed == '/' ? "" : here.string, typed).string);
        keeps = footprint_add(&inputs, output.string, USE_MADE, &why) == STATUS_OK;
    }
    if (keeps && inputs_state(cache->tree, &inputs, cache->began_ns, &state)) {
        text_format(&list, "%s%c%" PRIx64 "%c", run->uuid, 0, state, 0);
        append_paths(&inputs, &list);
        append_paths(own, &list);
        if (!list.exhausted && write_run(cache, run, &why) == STATUS_OK) {
            file_write(part(cache->stem.string, ".files").string, list.bytes, list.length, &why);
            drop_oldest();
        }
    }
    text_free(&list);
    footprint_free(&inputs);
    footprint_free(&used);
}
