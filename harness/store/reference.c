#include "store/reference.h"

#include <strings.h>

#include "store/git.h"

enum { SHORTEST_HASH = 4, SHORTEST_UUID = 8 };

typedef struct {
    const run_list *list;
    const run_record *like;
    const run_record *like_entry; /* NULL when `like` is, or is not stored here */
} run_search;

typedef bool run_test(const run_record *run, const char *key);

static bool has_id(const run_record *run, const char *key) {
    int64_t id;
    return string_to_integer(key, &id) && id == run->id;
}

static bool has_uuid(const run_record *run, const char *key) {
    return strlen(key) >= SHORTEST_UUID && strncasecmp(run->uuid, key, strlen(key)) == 0;
}

static bool has_label(const run_record *run, const char *key) {
    return string_equal(run->label, key);
}

static bool has_group(const run_record *run, const char *key) {
    return string_equal(run->group, key);
}

static bool has_branch(const run_record *run, const char *key) {
    return string_equal(run->branch, key);
}

static bool abbreviates(const char *prefix, const char *hash) {
    size_t length = strlen(prefix);
    return length >= SHORTEST_HASH && strspn(prefix, "0123456789abcdefABCDEF") == length &&
           strncasecmp(prefix, hash, length) == 0;
}

/* Either side may be abbreviated, since --commit stores what it is given. */
static bool has_commit(const run_record *run, const char *key) {
    return run->commit && (string_equal(run->commit, key) || abbreviates(key, run->commit) ||
                           (abbreviates(run->commit, key) && abbreviates(key, key)));
}

static bool has_exact_commit(const run_record *run, const char *key) {
    return string_equal(run->commit, key);
}

enum { UNFIT, FIT_OTHERWISE_MEASURED, FIT_ON_ANOTHER_CPU, FIT };

/* How well a run serves as the reference for `like`. One that was counted in another way is the
 * last resort, and the comparison will say what is wrong with it. */
static int fitness(const run_search *search, const run_record *run) {
    if (!search->like) {
        return FIT;
    }
    run_record like = *search->like;
    /* A group on several CPUs has no one name, so its newest run stands for it. */
    like.device_name = search->like_entry && !like.device_name ? search->like_entry->device_name
                                                               : like.device_name;
    unsigned differences = runs_differences(&like, run);
    if (string_equal(run->source, "ab") != string_equal(like.source, "ab") ||
        differences & ~(unsigned)(IDENTITY_CPU_NAME | IDENTITY_COUNTING | IDENTITY_RANKS)) {
        return UNFIT;
    }
    return differences == 0                   ? FIT
           : differences == IDENTITY_CPU_NAME ? FIT_ON_ANOTHER_CPU
                                              : FIT_OTHERWISE_MEASURED;
}

static int merit(const run_search *search, const run_record *run) {
    bool another_night = !search->like_entry || search->like_entry->night != run->night;
    return 2 * ((FIT + 1) * another_night + fitness(search, run));
}

/* The newest among the most fitting. A commit is better shown by a run without local edits. */
static const run_record *best_match(const run_search *search, run_test *test, const char *key) {
    bool prefer_clean = search->like && (test == has_commit || test == has_exact_commit);
    const run_record *best = NULL;
    int best_merit = 0;
    for (size_t i = 0; i < search->list->runs.count; i++) {
        const run_record *run = &search->list->runs.items[i];
        int score = test(run, key) ? merit(search, run) + (prefer_clean && !run->dirty) : -1;
        if (score >= best_merit) {
            best = run;
            best_merit = score;
        }
    }
    return best;
}

static status find_previous(const run_search *search, const run_record **found, failure *why) {
    const run_list *list = search->list;
    size_t limit = !search->like        ? list->runs.items[list->runs.count - 1].night
                   : search->like_entry ? search->like_entry->night
                                        : SIZE_MAX;
    int best = UNFIT;
    for (size_t i = 0; i < list->runs.count; i++) {
        const run_record *run = &list->runs.items[i];
        int fit = run->night < limit ? fitness(search, run) : UNFIT;
        if (fit > best || (*found && fit == best && run->night >= (*found)->night)) {
            *found = run;
            best = fit;
        }
    }
    if (*found) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT, "there is no previous run%s",
                search->like ? " of the same device, size and workload" : "");
}

static status check_one_commit(const run_list *list, const char *key, const run_record *found,
                               failure *why) {
    for (size_t i = 0; i < list->runs.count; i++) {
        const run_record *run = &list->runs.items[i];
        if (has_commit(run, key) && !has_commit(run, found->commit)) {
            return FAIL(why, STATUS_BAD_INPUT, "%s begins more than one commit: %s and %s", key,
                        run->commit, found->commit);
        }
    }
    return STATUS_OK;
}

/* Leaves `found` NULL when neither the store nor git knows the name. */
static status find_commit(const run_search *search, const char *key, const run_record **found,
                          failure *why) {
    *found = best_match(search, has_commit, key);
    if (*found) {
        const run_record *exact = best_match(search, has_exact_commit, key);
        status outcome = check_one_commit(search->list, key, *found, why);
        *found = outcome == STATUS_OK ? *found : exact;
        return *found ? STATUS_OK : outcome;
    }
    pool strings = {0};
    const char *hash = git_resolve(key, &strings);
    *found = hash ? best_match(search, has_commit, hash) : NULL;
    status outcome = STATUS_OK;
    if (hash && !*found) {
        bool is_branch = best_match(search, has_branch, key);
        outcome =
            FAIL(why, STATUS_BAD_INPUT, "no run is of commit %.12s (%s)%s%s", hash, key,
                 is_branch ? "; the branch's newest run is branch:" : "", is_branch ? key : "");
    }
    pool_free(&strings);
    return outcome;
}

static const struct run_key {
    const char *prefix;
    run_test *test;
    bool alone;
} run_keys[] = {
    {"id:", has_id, true},     {"label:", has_label, false},   {"group:", has_group, false},
    {"uuid:", has_uuid, true}, {"branch:", has_branch, false}, {"commit:", has_commit, false},
};

/* The first of run_keys need no prefix and have equal standing. */
enum { PLAIN_KEYS = 3 };

static status find_plain(const run_search *search, const char *key, named_run *found,
                         failure *why) {
    const struct run_key *used = NULL;
    for (const struct run_key *kind = run_keys; kind < run_keys + PLAIN_KEYS; kind++) {
        const run_record *run = best_match(search, kind->test, key);
        if (run && used && run->night != found->run->night) {
            return FAIL(why, STATUS_BAD_INPUT, "'%s' names more than one run; say %s%s or %s%s",
                        key, used->prefix, key, kind->prefix, key);
        }
        if (run && !used) {
            used = kind;
            *found = (named_run){run, kind->alone};
        }
    }
    if (!found->run) {
        TRY(find_commit(search, key, &found->run, why));
    }
    if (!found->run) {
        *found = (named_run){best_match(search, has_uuid, key), true};
    }
    return STATUS_OK;
}

static status find_by_key(const run_search *search, const char *reference, named_run *found,
                          failure *why) {
    for (const struct run_key *kind = run_keys; kind < run_keys + COUNT_OF(run_keys); kind++) {
        if (string_starts_with(reference, kind->prefix)) {
            const char *key = reference + strlen(kind->prefix);
            if (kind->test == has_commit) {
                return find_commit(search, key, &found->run, why);
            }
            *found = (named_run){best_match(search, kind->test, key), kind->alone};
            return STATUS_OK;
        }
    }
    return find_plain(search, reference, found, why);
}

status reference_resolve(const run_list *list, const char *reference, const run_record *like,
                         named_run *found, failure *why) {
    *found = (named_run){0};
    if (list->runs.count == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "the store has no runs yet");
    }
    run_search search = {list, like, like ? run_list_find(list, like->uuid) : NULL};
    if (string_equal(reference, "latest")) {
        found->run = &list->runs.items[list->runs.count - 1];
        return STATUS_OK;
    }
    if (string_equal(reference, "previous")) {
        return find_previous(&search, &found->run, why);
    }
    TRY(find_by_key(&search, reference, found, why));
    if (!found->run) {
        bool is_branch = best_match(&search, has_branch, reference);
        return FAIL(why, STATUS_BAD_INPUT, "there is no run '%s'; %s%s", reference,
                    is_branch ? "that branch's newest run is branch:" : "see kgate runs",
                    is_branch ? reference : "");
    }
    return STATUS_OK;
}
