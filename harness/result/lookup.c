#include "result/lookup.h"

#include "result/order.h"
#include "result/spelling.h"

enum { NAME_PARTS = 3 };

typedef struct {
    const char
        *parts[NAME_PARTS];   /* joined by slashes, less those that are NULL, they are a name */
    const key_values *params; /* NULL for any, and then any rank */
    int rank;
} result_key;

static int order_of_names(const char *name, const result_key *key) {
    for (size_t i = 0; i < NAME_PARTS; i++) {
        if (!key->parts[i]) {
            continue;
        }
        if (i > 0 && *name++ != '/') {
            return (unsigned char)name[-1] - '/';
        }
        size_t length = strlen(key->parts[i]);
        int order = strncmp(name, key->parts[i], length);
        if (order) {
            return order;
        }
        name += length;
    }
    return *name != '\0';
}

static int order_of(const run_result *result, const result_key *key) {
    int order = order_of_names(result->name, key);
    if (order || !key->params) {
        return order;
    }
    order = key_values_order(&result->params, key->params);
    return order ? order : number_order(result->rank, key->rank);
}

static int by_key(const void *left, const void *right) {
    const run_result *a = *(const run_result *const *)left;
    const run_result *b = *(const run_result *const *)right;
    int order = order_of(a, &(result_key){{b->name}, &b->params, b->rank});
    return order ? order : (a > b) - (a < b);
}

static int by_name(const void *left, const void *right) {
    return strcmp((*(const run_subject *const *)left)->name,
                  (*(const run_subject *const *)right)->name);
}

status run_lookup_build(const run_record *run, run_lookup *lookup, failure *why) {
    *lookup = (run_lookup){run, malloc((run->results.count + 1) * sizeof(run_result *)),
                           malloc((run->subjects.count + 1) * sizeof(run_subject *))};
    if (!lookup->results || !lookup->subjects) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < run->results.count; i++) {
        lookup->results[i] = &run->results.items[i];
    }
    for (size_t i = 0; i < run->subjects.count; i++) {
        lookup->subjects[i] = &run->subjects.items[i];
    }
    qsort(lookup->results, run->results.count, sizeof(run_result *), by_key);
    qsort(lookup->subjects, run->subjects.count, sizeof(run_subject *), by_name);
    return STATUS_OK;
}

void run_lookup_free(run_lookup *lookup) {
    free(lookup->results);
    free(lookup->subjects);
    *lookup = (run_lookup){0};
}

const run_subject *lookup_subject(const run_lookup *lookup, const char *name) {
    const run_subject *wanted = &(run_subject){.name = name};
    const run_subject **found = bsearch(&wanted, lookup->subjects, lookup->run->subjects.count,
                                        sizeof(run_subject *), by_name);
    return found ? *found : NULL;
}

/* The first place whose order against the key is at least `order`. */
static size_t first_from(const run_lookup *lookup, const result_key *key, int order) {
    size_t low = 0;
    for (size_t high = lookup->run->results.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (order_of(lookup->results[middle], key) < order) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const run_result *find(const run_lookup *lookup, result_key key) {
    size_t at = first_from(lookup, &key, 0);
    bool found = at < lookup->run->results.count && order_of(lookup->results[at], &key) == 0;
    return found ? lookup->results[at] : NULL;
}

const run_result *lookup_result(const run_lookup *lookup, const char *name,
                                const key_values *params, int rank) {
    return find(lookup, (result_key){{name}, params, rank});
}

const run_result *lookup_counterpart(const run_lookup *lookup, const run_result *like) {
    return lookup_result(lookup, like->name, &like->params, like->rank);
}

const run_result *lookup_parent(const run_lookup *lookup, const run_result *of) {
    return of->parent ? lookup_result(lookup, of->parent, &of->params, of->rank) : NULL;
}

const run_result *lookup_range(const run_lookup *lookup, const run_result *of, const char *range) {
    return find(lookup, (result_key){{of->subject, of->variant, range}, &of->params, of->rank});
}

const run_result *lookup_steps(const run_lookup *lookup, const run_result *of, const char *step) {
    const run_result *found = step ? lookup_range(lookup, of, step) : NULL;
    bool may_differ = !found && of->rank != NO_RANK && ranges_are_server_steps(step, step);
    for (size_t i = 0; may_differ && !found && i < lookup->run->results.count; i++) {
        const run_result *kind = lookup->results[i];
        if (kind->rank == of->rank && ranges_are_server_steps(step, kind->range)) {
            found = lookup_range(lookup, of, kind->range);
        }
    }
    return found;
}

const run_result *lookup_step(const run_lookup *lookup, const run_result *of) {
    const run_subject *subject = lookup_subject(lookup, of->subject);
    return subject ? lookup_steps(lookup, of, subject->step) : NULL;
}

const run_result *lookup_baseline(const run_lookup *lookup, const run_result *of) {
    result_key key = {{of->subject, "baseline", of->range}, &of->params, of->rank};
    return of->variant ? find(lookup, key) : NULL;
}

const run_result *const *lookup_named(const run_lookup *lookup, const char *name, size_t *count) {
    result_key key = {{name}, NULL, NO_RANK};
    size_t first = first_from(lookup, &key, 0);
    *count = first_from(lookup, &key, 1) - first;
    return &lookup->results[first];
}
