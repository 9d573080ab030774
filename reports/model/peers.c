#include "reports/model/peers.h"

#include "store/listing.h"

enum { MOST_RUNS_TRIED = 8 };

const char *peer_suite_of(const run_record *run, const char *subject) {
    static const char prefix[] = "peer_of.";
    for (size_t i = 0; i < run->environment.count; i++) {
        const key_value *entry = &run->environment.items[i];
        if (string_starts_with(entry->key, prefix) &&
            string_equal(entry->key + strlen(prefix), subject)) {
            return entry->value;
        }
    }
    return NULL;
}

static bool gave_counts(const run_record *run, const char *suite) {
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (result->state == RESULT_OK && string_equal(result->subject, suite)) {
            return true;
        }
    }
    return false;
}

static status load_newest(run_store *store, const run_list *list, const char *size,
                          const char *suite, run_record *found, failure *why) {
    for (size_t i = list->runs.count, tried = 0; i > 0 && tried < MOST_RUNS_TRIED; i--) {
        const run_record *listed = &list->runs.items[i - 1];
        if (run_find_subject(listed, suite) && string_equal(listed->source, "run") &&
            (!size || string_equal(listed->size, size))) {
            TRY(store_load_listed(store, listed, found, why));
            if (gave_counts(found, suite)) {
                break;
            }
            run_free(found);
            tried++;
        }
    }
    return STATUS_OK;
}

status peer_run_load(run_store *store, const run_record *run, const char *suite, run_record *found,
                     failure *why) {
    run_list list = {0};
    status outcome = store_list_runs(store, NULL, &list, why);
    if (outcome == STATUS_OK) {
        outcome = load_newest(store, &list, run->size, suite, found, why);
    }
    if (outcome == STATUS_OK && !found->id) {
        outcome = load_newest(store, &list, NULL, suite, found, why);
    }
    run_list_free(&list);
    return outcome;
}

static bool parameters_agree(const key_values *a, const key_values *b) {
    for (size_t i = 0; i < a->count; i++) {
        const char *other = key_values_find(b, a->items[i].key);
        if (other && !string_equal(other, a->items[i].value)) {
            return false;
        }
    }
    return true;
}

const run_result *peer_counterpart(const run_record *peer, const char *suite, const run_record *run,
                                   const run_result *result) {
    for (size_t i = 0; i < peer->results.count; i++) {
        const run_result *other = &peer->results.items[i];
        if (other->state == RESULT_OK && string_equal(other->subject, suite) &&
            string_equal(other->variant, result->variant) &&
            string_equal(other->range, result->range) &&
            (!string_equal(peer->size, run->size) ||
             parameters_agree(&result->params, &other->params))) {
            return other;
        }
    }
    return NULL;
}
