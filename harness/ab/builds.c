#include "ab/builds.h"

#include <sys/stat.h>
#include <unistd.h>

#include "ab/revision/paths.h"
#include "base/json.h"
#include "store/store.h"

static const char *title_of(ab_side side) {
    return side == SIDE_A ? "build A" : "build B";
}

static bool locate(const char *place, file_path *program) {
    static const char *const layouts[] = {"", "bin/kgate", "build/bin/kgate", "kgate"};
    for (size_t i = 0; i < COUNT_OF(layouts) && *place; i++) {
        file_path path = path_join(place, layouts[i]);
        struct stat facts;
        if (stat(path.string, &facts) == 0 && S_ISREG(facts.st_mode) &&
            access(path.string, X_OK) == 0 && realpath(path.string, program->string)) {
            return true;
        }
    }
    return false;
}

bool builds_has_program(const char *place) {
    file_path program;
    return locate(place, &program);
}

static status find_program(ab_builds *builds, ab_side side, const char *place, failure *why) {
    file_path program;
    if (locate(place, &program)) {
        builds->programs[side] = pool_copy(&builds->strings, program.string);
        return STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT,
                "'%s' is no kgate program, and holds neither bin/kgate nor build/bin/kgate; run "
                "make there first, or give --build make for a git revision",
                place);
}

status builds_find(ab_builds *builds, const char *target, const char *const places[SIDE_COUNT],
                   failure *why) {
    const char *slash = strrchr(target, '/');
    if (!slash || slash == target || !slash[1] || target[0] == '-') {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--suite needs SUITE/VARIANT, such as pos-embed/optimized, not '%s'", target);
    }
    builds->suite = pool_copy_bytes(&builds->strings, target, (size_t)(slash - target));
    builds->variant = slash + 1;
    /* Each build runs in its own folder, where a relative path to a user's suite would fail. */
    file_path whole;
    if (builds->suite && (strchr(builds->suite, '/') || string_ends_with(builds->suite, ".so")) &&
        realpath(builds->suite, whole.string)) {
        builds->suite = pool_copy(&builds->strings, whole.string);
    }
    builds->target = builds->suite
                         ? pool_format(&builds->strings, "%s/%s", builds->suite, builds->variant)
                         : NULL;
    TRY(find_program(builds, SIDE_A, places[SIDE_A], why));
    TRY(find_program(builds, SIDE_B, places[SIDE_B], why));
    return builds->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

/* In the program's own folder, so that git finds that checkout's commit. A build's exit statuses
 * mean what ours do. */
static status run_build(ab_builds *builds, ab_side side, const char *const *command,
                        const string_array *extra, const char *output, failure *why) {
    const char *program = builds->programs[side];
    file_path folder;
    TRY(path_format(&folder, why, "%.*s", (int)(strrchr(program, '/') + 1 - program), program));
    string_array words = {0};
    bool fits = ARRAY_APPEND(&words, program);
    for (; *command && fits; command++) {
        fits = ARRAY_APPEND(&words, *command);
    }
    for (size_t i = 0; i < builds->options->count && fits; i++) {
        fits = ARRAY_APPEND(&words, builds->options->items[i]);
    }
    for (size_t i = 0; i < extra->count && fits; i++) {
        fits = ARRAY_APPEND(&words, extra->items[i]);
    }
    fits = fits && ARRAY_APPEND(&words, NULL);
    child_request request = bench_request(builds->bench, words.items, output);
    request.folder = folder.string;
    status outcome =
        fits ? bench_run(builds->bench, &request, title_of(side), why) : FAIL_MEMORY(why);
    ARRAY_FREE(&words);
    int code = outcome == STATUS_UNAVAILABLE ? bench_exit_code(builds->bench) : 0;
    return code == STATUS_FAILED || code == STATUS_BAD_INPUT ? (status)code : outcome;
}

status builds_count(ab_builds *builds, ab_side side, run_record *run, failure *why) {
    file_path path;
    TRY(path_format(&path, why, "%s/%s.db", builds->bench->folder.string, ab_side_name(side)));
    const char *command[] = {"run",        builds->suite, "--variant", builds->variant,
                             "--rounds=0", "--db",        path.string, NULL};
    TRY(run_build(builds, side, command, builds->counting, NULL, why));
    run_store *store = NULL;
    status outcome = store_open(path.string, STORE_READ, &store, why);
    if (outcome == STATUS_OK) {
        outcome = store_load(store, "latest", NULL, run, why);
    }
    store_close(store);
    if (outcome != STATUS_OK) {
        failure_prefix(why, "cannot read the counts of %s", title_of(side));
    }
    return outcome;
}

status builds_measure(void *builds, ab_side side, double *time_ns, failure *why) {
    ab_builds *both = builds;
    file_path path;
    TRY(path_format(&path, why, "%s/sample.json", both->bench->folder.string));
    const char *command[] = {"sample", both->target, "--json", NULL};
    TRY(run_build(both, side, command, &(string_array){0}, path.string, why));
    json_t *sample = json_load_file(path.string, 0, NULL);
    *time_ns = json_number_value(json_object_get(sample, "latency_ns"));
    json_decref(sample);
    return *time_ns > 0 ? STATUS_OK
                        : FAIL(why, STATUS_UNAVAILABLE, "%s gave no latency_ns for %s",
                               title_of(side), both->target);
}

void builds_free(ab_builds *builds) {
    pool_free(&builds->strings);
}
