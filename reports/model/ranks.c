#include "reports/model/ranks.h"

static bool has(const shown_ranks *shown, int rank) {
    bool found = rank == NO_RANK;
    for (size_t i = 0; i < shown->count; i++) {
        found |= shown->ranks[i] == rank;
    }
    return found;
}

static void offer(shown_ranks *shown, int rank, size_t most) {
    if (!has(shown, rank) && shown->count < most) {
        shown->ranks[shown->count++] = rank;
    }
}

shown_ranks ranks_choose(const run_record *run, const gate_outcome *gate) {
    shown_ranks shown = {0};
    for (size_t i = 0; i < gate->checks.count; i++) {
        const gate_check *check = &gate->checks.items[i];
        if (check->state != CHECK_PASS && check->result < run->results.count) {
            offer(&shown, run->results.items[check->result].rank, MOST_SHOWN_RANKS - 1);
        }
    }
    for (size_t i = 0; i < run->results.count; i++) {
        offer(&shown, run->results.items[i].awaited_rank, MOST_SHOWN_RANKS);
    }
    for (size_t i = 0; i < run->results.count; i++) {
        offer(&shown, run->results.items[i].rank, MOST_SHOWN_RANKS);
        shown.partial |= !has(&shown, run->results.items[i].rank);
    }
    return shown;
}

bool ranks_show(const shown_ranks *shown, const run_result *result) {
    return !result || has(shown, result->rank);
}
