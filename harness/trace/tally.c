#include "trace/tally.h"

#include "diagnose/diagnose.h"
#include "trace/ranks.h"
#include "trace/sums.h"
#include "trace/timeline.h"

enum { RANGES_WITH_TIMELINES = 6, MANY_RANGE_NAMES = 1000 };

typedef struct {
    int rank;
    const char *message; /* in the run's pool */
} rank_loss;

struct tally_sheet {
    const tally_options *options;
    run_record *run;
    const char *subject;
    name_table keys; /* "RANK" or "RANK/RANGE"; an id is a position in `sums`, plus one */
    ARRAY(result_sums) sums;
    kernel_book kernels;
    ARRAY(rank_loss) losses;
    bool *pattern_was_used; /* the folds, then the ignores */
    size_t traces;
};

status tally_begin(const tally_options *options, run_record *run, tally_sheet **sheet,
                   failure *why) {
    *sheet = calloc(1, sizeof **sheet);
    if (!*sheet) {
        return FAIL_MEMORY(why);
    }
    **sheet = (tally_sheet){
        .options = options,
        .run = run,
        .subject = options->prefix
                       ? pool_format(&run->strings, "%s/%s", options->prefix, options->subject)
                       : options->subject,
        .pattern_was_used = calloc(options->folds.count + options->ignores.count + 1, sizeof(bool)),
    };
    return (*sheet)->subject && (*sheet)->pattern_was_used ? STATUS_OK : FAIL_MEMORY(why);
}

void tally_free(tally_sheet *sheet) {
    if (!sheet) {
        return;
    }
    for (size_t i = 0; i < sheet->sums.count; i++) {
        sums_free(&sheet->sums.items[i]);
    }
    names_free(&sheet->keys);
    ARRAY_FREE(&sheet->sums);
    kernel_book_free(&sheet->kernels);
    ARRAY_FREE(&sheet->losses);
    free(sheet->pattern_was_used);
    free(sheet);
}

/* Finds or adds. Valid until the next call; NULL when out of memory. */
static result_sums *find_sums(tally_sheet *sheet, int rank, const char *range) {
    text key = {0};
    text_format(&key, "%d%s%s", rank, range ? "/" : "", range ? range : "");
    name_id id = key.exhausted ? NO_NAME : names_intern(&sheet->keys, key.bytes, key.length);
    text_free(&key);
    if (id > sheet->sums.count) {
        result_sums fresh = {.result = sheet->run->results.count, .known = ~(figure_set)0};
        run_result *result =
            run_add_result(sheet->run, sheet->subject, sheet->options->variant, range);
        if (!result || !ARRAY_APPEND(&sheet->sums, fresh)) {
            return NULL;
        }
        result->rank = rank;
        result->instances = result->whole_instances = 0;
    }
    return id == NO_NAME ? NULL : &sheet->sums.items[id - 1];
}

/* The whole runs from its first counted event to its last, unless it is a variant. */
static work_instance whole_instance(const work_share *share) {
    const trace_index *index = share->work->index;
    work_instance whole = {.range = NO_EVENT, .end = (uint32_t)share->work->items.count};
    if (index->variant != NO_EVENT) {
        int64_t from_ns = index->windows[index_process(index, index->variant)].from_ns;
        whole.end_ns = index->events[index->variant].end_ns;
        whole.start_ns = from_ns < whole.end_ns ? from_ns : whole.end_ns;
        return whole;
    }
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = INT64_MIN;
    for (event_id id = 0; id < index->count; id++) {
        const trace_event *event = &index->events[id];
        uint32_t process = index_process(index, id);
        if (index->facts[id].flags & FACT_OUTSIDE || !share_has_process(share, process)) {
            continue;
        }
        const time_window *window = &index->windows[process];
        int64_t start_ns = event->start_ns > window->from_ns ? event->start_ns : window->from_ns;
        int64_t end_ns = event->end_ns < window->to_ns ? event->end_ns : window->to_ns;
        first_ns = start_ns < first_ns ? start_ns : first_ns;
        last_ns = end_ns > last_ns && !event_is_device_work(event) ? end_ns : last_ns;
    }
    whole.start_ns = first_ns == INT64_MAX ? 0 : first_ns;
    whole.end_ns = last_ns > whole.start_ns ? last_ns : whole.start_ns;
    return whole;
}

static bool has_memory_events(const trace_work *work) {
    for (size_t i = 0; i < work->items.count; i++) {
        if (work->items.items[i].figures & FIGURE_BIT(FIGURE_PEAK_MEMORY)) {
            return true;
        }
    }
    return false;
}

static status count_whole(tally_sheet *sheet, const work_share *share, trace_index *index,
                          failure *why) {
    result_sums *sums = find_sums(sheet, share->rank, NULL);
    if (!sums) {
        return FAIL_MEMORY(why);
    }
    sums->known &= figures_known(index, false);
    if (!has_memory_events(share->work)) {
        sums->known &= ~FIGURE_BIT(FIGURE_PEAK_MEMORY);
    }
    work_instance whole = whole_instance(share);
    TRY(sums_add(sums, share, &whole, 1, &sheet->kernels, sheet->run, why));
    index->whole_result = sums->result;
    run_result *result = &sheet->run->results.items[sums->result];
    if (share->rank == NO_RANK && result->timeline.count == 0) {
        timeline_draw(share->work, &whole, sheet->run, result);
    }
    return STATUS_OK;
}

static bool share_has_group(const work_share *share, const work_group *group) {
    for (uint32_t i = 0; i < group->count; i++) {
        if (share_has_process(share, share->work->instances.items[group->first + i].process)) {
            return true;
        }
    }
    return false;
}

/* Counts into the results of the share's rank, and points the index at them. */
static status count_share(tally_sheet *sheet, const work_share *share, trace_index *index,
                          failure *why) {
    TRY(count_whole(sheet, share, index, why));
    trace_work *work = share->work;
    for (size_t i = 0; i < work->groups.count; i++) {
        const work_group *group = &work->groups.items[i];
        if (!share_has_group(share, group)) {
            continue;
        }
        result_sums *sums =
            find_sums(sheet, share->rank, names_string(&index->labels, group->label));
        if (!sums) {
            return FAIL_MEMORY(why);
        }
        sums->known &= figures_known(index, true);
        TRY(sums_add(sums, share, &work->instances.items[group->first], group->count,
                     &sheet->kernels, sheet->run, why));
        index->result_of_label[group->label] = sums->result;
    }
    return STATUS_OK;
}

static int64_t latency_ns(const work_instance *instance) {
    return instance->finish_ns - instance->start_ns;
}

/* Whole instances before cut ones, then by latency. */
static int fastest_first(const void *left, const void *right) {
    const work_instance *a = left;
    const work_instance *b = right;
    if (a->cut != b->cut) {
        return a->cut - b->cut;
    }
    if (latency_ns(a) != latency_ns(b)) {
        return latency_ns(a) < latency_ns(b) ? -1 : 1;
    }
    return (a->range > b->range) - (a->range < b->range);
}

static status draw_median_instance(tally_sheet *sheet, const trace_work *work,
                                   const work_group *group, failure *why) {
    work_instance *sorted = malloc(group->count * sizeof *sorted);
    if (!sorted) {
        return FAIL_MEMORY(why);
    }
    memcpy(sorted, &work->instances.items[group->first], group->count * sizeof *sorted);
    qsort(sorted, group->count, sizeof *sorted, fastest_first);
    run_result *result = &sheet->run->results.items[work->index->result_of_label[group->label]];
    timeline_draw(work, &sorted[(result->whole_instances - 1) / 2], sheet->run, result);
    free(sorted);
    return STATUS_OK;
}

/* The ranges that take the most time in all get a timeline. */
static status draw_ranges(tally_sheet *sheet, const trace_work *work, failure *why) {
    for (int drawn = 0; drawn < RANGES_WITH_TIMELINES; drawn++) {
        const work_group *longest = NULL;
        double longest_ns = 0;
        for (size_t i = 0; i < work->groups.count; i++) {
            const work_group *group = &work->groups.items[i];
            size_t result = work->index->result_of_label[group->label];
            double total_ns = 0;
            for (uint32_t at = group->first; at < group->first + group->count; at++) {
                const work_instance *instance = &work->instances.items[at];
                bool has_work = instance->end > instance->first || !work->index->has_kernels;
                total_ns += instance->cut || !has_work ? 0 : (double)latency_ns(instance);
            }
            if (total_ns > longest_ns && sheet->run->results.items[result].timeline.count == 0) {
                longest = group;
                longest_ns = total_ns;
            }
        }
        if (longest) {
            TRY(draw_median_instance(sheet, work, longest, why));
        }
    }
    return STATUS_OK;
}

static status write_rank(tally_sheet *sheet, int rank, failure *why) {
    for (size_t i = 0; i < sheet->sums.count; i++) {
        if (sheet->run->results.items[sheet->sums.items[i].result].rank == rank) {
            TRY(sums_write(&sheet->sums.items[i], sheet->run, why));
        }
    }
    return STATUS_OK;
}

static status count_devices(tally_sheet *sheet, trace_work *work, trace_index *index,
                            failure *why) {
    process_ranks ranks;
    status outcome = ranks_by_device(index, &ranks, why);
    for (size_t i = 0; outcome == STATUS_OK && ranks.distinct.count > 1 && i < ranks.distinct.count;
         i++) {
        work_share share = {work, ranks.of_process, ranks.distinct.items[i]};
        outcome = count_share(sheet, &share, index, why);
        if (outcome == STATUS_OK) {
            outcome = write_rank(sheet, share.rank, why);
        }
    }
    ranks_free(&ranks);
    return outcome;
}

static status count_trace(tally_sheet *sheet, trace_work *work, trace_index *index, int rank,
                          failure *why) {
    TRY(kernel_book_start_trace(&sheet->kernels, index->trace, why));
    TRY(count_share(sheet, &(work_share){work, NULL, NO_RANK}, index, why));
    if (sheet->traces++ == 0 && !sheet->options->variant) {
        TRY(draw_ranges(sheet, work, why));
    }
    if (rank != NO_RANK) {
        TRY(count_share(sheet, &(work_share){work, NULL, rank}, index, why));
    }
    TRY(write_rank(sheet, rank, why));
    TRY(diagnose_trace(index, sheet->run, why));
    return sheet->options->ranks_by_device && rank == NO_RANK
               ? count_devices(sheet, work, index, why)
               : STATUS_OK;
}

static void note_used_patterns(tally_sheet *sheet, const trace_index *index) {
    const tally_options *options = sheet->options;
    for (size_t i = 0; i < options->folds.count + options->ignores.count; i++) {
        bool is_fold = i < options->folds.count;
        const char *pattern = is_fold ? strchr(options->folds.items[i], '=') + 1
                                      : options->ignores.items[i - options->folds.count];
        for (name_id name = 0; !sheet->pattern_was_used[i] && name < index->name_limit; name++) {
            sheet->pattern_was_used[i] = index_range_is_named(index, name, pattern);
        }
    }
}

static status note_troubles(tally_sheet *sheet, const event_trace *trace, int rank, failure *why) {
    run_record *run = sheet->run;
    const char *whose = rank == NO_RANK ? "" : pool_format(&run->strings, "rank %d: ", rank);
    TRY(run_check_memory(run, why));
    for (size_t i = 0; i < trace->losses.count; i++) {
        const char *message = names_string(&trace->names, trace->losses.items[i]);
        rank_loss loss = {rank, pool_format(&run->strings, "%s%s", whose, message)};
        if (!loss.message || !ARRAY_APPEND(&sheet->losses, loss)) {
            return FAIL_MEMORY(why);
        }
        run_warn(run, "%s", loss.message);
        run->complete = false;
    }
    for (size_t i = 0; i < trace->warnings.count; i++) {
        run_warn(run, "%s%s", whose, names_string(&trace->names, trace->warnings.items[i]));
    }
    return STATUS_OK;
}

status tally_add(tally_sheet *sheet, event_trace *trace, int rank, failure *why) {
    trace_index index;
    trace_work work = {0};
    status outcome = index_build(trace, sheet->options, &index, why);
    if (outcome == STATUS_OK) {
        note_used_patterns(sheet, &index);
        outcome = work_build(&index, &work, why);
    }
    if (outcome == STATUS_OK) {
        outcome = count_trace(sheet, &work, &index, rank, why);
    }
    if (outcome == STATUS_OK && work.groups.count > MANY_RANGE_NAMES) {
        run_warn(sheet->run,
                 "ranges have over %d names; --fold joins those that differ by a number",
                 MANY_RANGE_NAMES);
    }
    work_free(&work);
    index_free(&index);
    TRY(outcome);
    return note_troubles(sheet, trace, rank, why);
}

static void mark_losses(const tally_sheet *sheet, run_result *result) {
    for (size_t i = 0; i < sheet->losses.count && result->state == RESULT_OK; i++) {
        const rank_loss *loss = &sheet->losses.items[i];
        if (result->rank == NO_RANK || loss->rank == NO_RANK || loss->rank == result->rank) {
            result->state = RESULT_INCOMPLETE;
            result->message = loss->message;
        }
    }
}

status tally_finish(tally_sheet *sheet, failure *why) {
    const tally_options *options = sheet->options;
    TRY(write_rank(sheet, NO_RANK, why));
    for (size_t i = 0; i < sheet->sums.count; i++) {
        mark_losses(sheet, &sheet->run->results.items[sheet->sums.items[i].result]);
    }
    /* Most suites lack any one range, so that is no news. */
    for (size_t i = 0; !options->variant && i < options->folds.count + options->ignores.count;
         i++) {
        bool is_fold = i < options->folds.count;
        if (!sheet->pattern_was_used[i]) {
            run_warn(sheet->run, "--%s '%s' matches no range", is_fold ? "fold" : "ignore",
                     is_fold ? options->folds.items[i]
                             : options->ignores.items[i - options->folds.count]);
        }
    }
    return run_check_memory(sheet->run, why);
}

status tally_trace(event_trace *trace, const tally_options *options, run_record *run,
                   failure *why) {
    tally_sheet *sheet = NULL;
    status outcome = tally_begin(options, run, &sheet, why);
    if (outcome == STATUS_OK) {
        outcome = tally_add(sheet, trace, NO_RANK, why);
    }
    if (outcome == STATUS_OK) {
        outcome = tally_finish(sheet, why);
    }
    tally_free(sheet);
    return outcome;
}
