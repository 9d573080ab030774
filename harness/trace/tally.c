#include "trace/tally.h"

#include "result/spelling.h"
#include "trace/guesses.h"
#include "trace/ranks.h"
#include "trace/skew.h"
#include "trace/summary.h"
#include "trace/timeline.h"

#define USUAL_STEP "ProfilerStep"

enum { MANY_RANGE_NAMES = 1000 };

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
    text key;
    sums_book book;
    tally_inspector *inspector;
    ARRAY(rank_loss) losses;
    bool *pattern_was_used; /* the folds, then the ignores */
    size_t traces;
    bool has_ranks, total_is_written;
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
        .book.breakdown.run = run,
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
    text_free(&sheet->key);
    sums_book_free(&sheet->book);
    ARRAY_FREE(&sheet->losses);
    free(sheet->pattern_was_used);
    free(sheet);
}

void tally_inspect(tally_sheet *sheet, tally_inspector *inspector) {
    sheet->inspector = inspector;
}

/* Finds the sums of a range, or of the whole if `range` is NULL. NULL if there are none, unless
 * `add`: then when out of memory. Valid until the next are added. */
static result_sums *find_sums(tally_sheet *sheet, int rank, const char *range, bool add) {
    text *key = &sheet->key;
    text_clear(key);
    text_format(key, "%d%s%s", rank, range ? "/" : "", range ? range : "");
    name_id id = key->exhausted ? NO_NAME
                 : add          ? names_intern(&sheet->keys, key->bytes, key->length)
                                : names_find(&sheet->keys, key->bytes, key->length);
    if (id > sheet->sums.count) {
        result_sums fresh = {.result = sheet->run->results.count, .known = ~(metric_set)0};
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

static bool share_has_group(const work_share *share, const work_group *group) {
    for (uint32_t i = 0; i < group->count; i++) {
        if (share_has_event(share, share->work->ranges.items[group->first + i])) {
            return true;
        }
    }
    return false;
}

/* Counts the whole or a group into the result of the share's rank, and points the index at it. */
static status count_part(tally_sheet *sheet, const work_share *share, work_group *group,
                         trace_index *index, failure *why) {
    const char *range = group ? names_string(&index->labels, group->label) : NULL;
    result_sums *sums = find_sums(sheet, share->rank, range, true);
    if (!sums) {
        return FAIL_MEMORY(why);
    }
    *(group ? &index->result_of_label[group->label] : &index->whole_result) = sums->result;
    return sums_add(sums, share, group, &sheet->book, why);
}

static status write_result(tally_sheet *sheet, const result_sums *sums, failure *why) {
    const result_sums *whole =
        find_sums(sheet, sheet->run->results.items[sums->result].rank, NULL, false);
    return whole ? summary_write(sums, whole, &sheet->book, why) : FAIL_MEMORY(why);
}

/* A total is written only where it is read before the end, since that costs more with each rank. */
static status count_share(tally_sheet *sheet, const work_share *share, bool write,
                          trace_index *index, failure *why) {
    trace_work *work = share->work;
    TRY(count_part(sheet, share, NULL, index, why));
    for (size_t i = 0; i < work->groups.count; i++) {
        if (share_has_group(share, &work->groups.items[i])) {
            TRY(count_part(sheet, share, &work->groups.items[i], index, why));
        }
    }
    for (size_t i = 0; write && i <= work->groups.count; i++) {
        const char *range =
            i == 0 ? NULL : names_string(&index->labels, work->groups.items[i - 1].label);
        result_sums *sums = find_sums(sheet, share->rank, range, false);
        TRY(sums ? write_result(sheet, sums, why) : STATUS_OK);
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
        outcome = count_share(sheet, &share, true, index, why);
        sheet->has_ranks = true;
    }
    ranks_free(&ranks);
    return outcome;
}

/* PyTorch's step, or else a server's: its decode, if it has one. */
static const char *find_step(tally_sheet *sheet) {
    if (find_sums(sheet, NO_RANK, USUAL_STEP, false)) {
        return USUAL_STEP;
    }
    const char *other = NULL;
    for (size_t i = 0; sheet->traces == 0 && i < sheet->sums.count; i++) {
        const char *range = sheet->run->results.items[sheet->sums.items[i].result].range;
        if (range && range_is_decode_step(range)) {
            return range;
        }
        other = !other && ranges_are_server_steps(range, range) ? range : other;
    }
    return other;
}

static status describe_subject(tally_sheet *sheet, const trace_index *index, failure *why) {
    run_record *run = sheet->run;
    run_subject *subject = run_add_subject(run, sheet->subject);
    if (!subject) {
        return FAIL_MEMORY(why);
    }
    subject->kind = sheet->options->variant ? SUBJECT_SUITE : SUBJECT_WORKLOAD;
    subject->ranks = index->trace->ranks > subject->ranks ? index->trace->ranks : subject->ranks;
    if (sheet->traces == 0) {
        subject->counting = tally_options_spelled(sheet->options, &run->strings);
    }
    if (!subject->step && !sheet->options->variant) {
        subject->step = find_step(sheet);
    }
    return guesses_add(index, subject->name, run, why);
}

static status count_trace(tally_sheet *sheet, trace_work *work, const idle_stretches *idle,
                          trace_index *index, int rank, failure *why) {
    bool first = sheet->traces == 0;
    sheet->total_is_written = first;
    TRY(sums_start_trace(&sheet->book, work, idle, why));
    TRY(count_share(sheet, &(work_share){work, NULL, NO_RANK}, first || rank == NO_RANK, index,
                    why));
    if (first && work->known_of_whole & METRIC_BIT(METRIC_LATENCY)) {
        timeline_draw(work, sheet->run);
    }
    TRY(describe_subject(sheet, index, why));
    sheet->traces++;
    if (rank != NO_RANK) {
        TRY(count_share(sheet, &(work_share){work, NULL, rank}, true, index, why));
        sheet->has_ranks = true;
    }
    TRY(sheet->inspector ? sheet->inspector(index, idle, sheet->run, why) : STATUS_OK);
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
    idle_stretches idle = {0};
    status outcome = index_build(trace, sheet->options, &index, why);
    if (outcome == STATUS_OK) {
        note_used_patterns(sheet, &index);
        outcome = work_build(&index, &work, why);
    }
    if (outcome == STATUS_OK) {
        outcome = idle_find(&index, &idle, why);
    }
    if (outcome == STATUS_OK) {
        outcome = count_trace(sheet, &work, &idle, &index, rank, why);
    }
    if (outcome == STATUS_OK && work.groups.count > MANY_RANGE_NAMES) {
        run_warn(sheet->run,
                 "ranges have over %d names; --fold joins those that differ by a number",
                 MANY_RANGE_NAMES);
    }
    ARRAY_FREE(&idle);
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
    for (size_t i = 0; i < sheet->sums.count; i++) {
        run_result *result = &sheet->run->results.items[sheet->sums.items[i].result];
        if (result->rank == NO_RANK && !sheet->total_is_written) {
            TRY(write_result(sheet, &sheet->sums.items[i], why));
        }
        mark_losses(sheet, result);
    }
    if (sheet->has_ranks) {
        TRY(skew_find(sheet->run, sheet->sums.items[0].result, why));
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
    return tally_inspected(trace, options, NULL, run, why);
}

status tally_inspected(event_trace *trace, const tally_options *options, tally_inspector *inspector,
                       run_record *run, failure *why) {
    tally_sheet *sheet = NULL;
    status outcome = tally_begin(options, run, &sheet, why);
    if (outcome == STATUS_OK) {
        tally_inspect(sheet, inspector);
        outcome = tally_add(sheet, trace, NO_RANK, why);
    }
    if (outcome == STATUS_OK) {
        outcome = tally_finish(sheet, why);
    }
    tally_free(sheet);
    return outcome;
}
