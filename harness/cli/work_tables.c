#include "cli/work_tables.h"

#include "base/demangle.h"
#include "cli/table.h"
#include "result/order.h"

enum { MOST_RANKS = 16, MOST_SHAPE_COLUMNS = 6 };

static void print_title(const run_record *run, const run_result *result, const char *note,
                        const char *more) {
    text title = {0};
    result_append_title(run, result, &title);
    terminal_line(TONE_PLAIN, "%s", "");
    terminal_print(TONE_STRONG, "%s", text_string(&title));
    terminal_line(TONE_FAINT, ": %s%s", note, more);
    text_free(&title);
}

static void add_count(text_table *table, const char *heading, const work_counts *counts,
                      metric_id id) {
    double value = work_counts_get(counts, id);
    table_put(table, heading ? heading : metric_table[id].label, ALIGN_RIGHT,
              value != 0 ? TONE_PLAIN : TONE_FAINT,
              metric_format(metric_table[id].name, value).string);
}

static void add_share(text_table *table, const char *heading, text_tone tone, double part,
                      double whole) {
    table_put(table, heading, ALIGN_RIGHT, tone,
              pool_format(&table->strings, "%.1f%%", whole > 0 ? 100 * part / whole : 0));
}

static double sum_of(const work_rows *rows, metric_id id) {
    double sum = 0;
    for (size_t i = 0; i < rows->count; i++) {
        sum += work_counts_get(&rows->items[i].total, id);
    }
    return sum;
}

static status print_row_table(const run_record *run, const work_rows *rows, work_grouping by,
                              size_t most, bool whole_names, failure *why) {
    static const metric_id counts[] = {METRIC_KERNELS,    METRIC_FLOPS,      METRIC_D2H_COPIES,
                                       METRIC_H2D_COPIES, METRIC_D2D_COPIES, METRIC_HOST_SYNCS,
                                       METRIC_SYNC_OPS,   METRIC_OPERATORS};
    bool has_kernels = sum_of(rows, METRIC_KERNELS) > 0;
    metric_id time = has_kernels ? METRIC_KERNEL_TIME : METRIC_HOST_TIME;
    double total_ns = sum_of(rows, time);
    size_t count = rows->count < most ? rows->count : most;
    text_table table = {0};
    metric_set shown = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (sum_of(rows, counts[i]) > 0 && !(has_kernels && counts[i] >= METRIC_SYNC_OPS)) {
            shown |= METRIC_BIT(counts[i]);
        }
    }
    bool on_cpu = !has_kernels || string_equal(run->device_kind, "cpu");
    text name = {0};
    for (const work_row *row = rows->items; row < rows->items + count; row++) {
        text_clear(&name);
        if (!row->name) {
            text_format(&name, "(no %s)", grouping_names[by]);
        } else if (by == BY_KERNEL) {
            (whole_names ? demangle_append : demangle_append_short)(&name, row->name);
        }
        table_put(&table, grouping_names[by], ALIGN_LEFT, TONE_PLAIN,
                  name.length > 0 ? name.bytes : row->name);
        for (metric_set left = shown; left;) {
            add_count(&table, by == BY_KERNEL ? "launches" : NULL, &row->total,
                      metric_set_take(&left));
        }
        if (total_ns > 0) {
            add_count(&table, on_cpu ? "CPU time" : "time", &row->total, time);
            add_share(&table, "share", TONE_PLAIN, work_counts_get(&row->total, time), total_ns);
        }
        work_origin largest = row->largest ? *row->largest : (work_origin){0};
        table_put(&table, "mostly from", ALIGN_LEFT, TONE_FAINT,
                  by == BY_OPERATOR ? largest.source : largest.op);
        table_put(&table, "costliest inputs", ALIGN_LEFT, TONE_FAINT, largest.inputs);
    }
    text_free(&name);
    return table_print(&table, why);
}

status cli_print_rows(const run_record *run, const run_result *result, work_grouping by,
                      size_t most, bool whole_names, failure *why) {
    work_rows rows = {0};
    status outcome = work_rows_add(&rows, result, by) ? STATUS_OK : FAIL_MEMORY(why);
    print_title(run, result, rows.count > 0 ? "over all instances, by " : "no work by ",
                grouping_names[by]);
    if (outcome == STATUS_OK && rows.count > 0) {
        outcome = print_row_table(run, &rows, by, most, whole_names, why);
    }
    if (by != BY_KERNEL && rows.count > 0 && result->origins.count == 0) {
        terminal_line(TONE_FAINT, "No operators or lines were stored for this run.");
    }
    if (rows.count > most) {
        terminal_line(TONE_FAINT, "and %zu more: add --top %zu", rows.count - most, rows.count);
    }
    work_rows_free(&rows);
    return outcome;
}

static int most_launched_first(const void *left, const void *right) {
    const work_row *a = left;
    const work_row *b = right;
    int order = number_order(work_counts_get(&b->total, METRIC_KERNELS),
                             work_counts_get(&a->total, METRIC_KERNELS));
    order = order ? order : work_cost_order(&a->total, &b->total);
    return order ? order : name_order(a->name, b->name);
}

status cli_print_top_kernels(const run_record *run, const run_result *result, size_t most,
                             bool whole_names, failure *why) {
    work_rows rows = {0};
    status outcome = work_rows_add(&rows, result, BY_KERNEL) ? STATUS_OK : FAIL_MEMORY(why);
    bool all = rows.count <= most;
    bool timed = sum_of(&rows, METRIC_KERNEL_TIME) > 0;
    if (outcome == STATUS_OK && timed) {
        print_title(run, result, all ? "all kernels," : "top kernels", " by time");
        outcome = print_row_table(run, &rows, BY_KERNEL, most, whole_names, why);
    }
    if (outcome == STATUS_OK && !(timed && all) && rows.count > 0) {
        ARRAY_SORT(&rows, most_launched_first);
        print_title(run, result, all ? "all kernels," : "top kernels", " by count");
        outcome = print_row_table(run, &rows, BY_KERNEL, most, whole_names, why);
    }
    work_rows_free(&rows);
    return outcome;
}

static void add_account_rows(text_table *table, const run_result *result, const bool *used) {
    for (size_t i = 0; i < result->accounts.count; i++) {
        const time_account *account = &result->accounts.items[i];
        double total_ns = 0;
        for (time_part part = 0; part < TIME_PARTS; part++) {
            total_ns += (double)account->ns[part];
        }
        const char *rank =
            result->rank == NO_RANK ? "" : pool_format(&table->strings, "rank %d, ", result->rank);
        table_put(table, "", ALIGN_LEFT, TONE_PLAIN,
                  pool_format(&table->strings, "%sGPU %d", rank, account->device));
        table_put(table, "span", ALIGN_RIGHT, TONE_PLAIN, units_duration(total_ns).string);
        for (time_part part = 0; part < TIME_PARTS; part++) {
            if (used[part]) {
                add_share(table, time_part_table[part].label,
                          part < TIME_AWAITING_LAUNCH ? TONE_PLAIN : TONE_WARNING,
                          (double)account->ns[part], total_ns);
            }
        }
    }
}

status cli_print_account(const run_lookup *lookup, const run_result *total, bool every_rank,
                         failure *why) {
    if (total->accounts.count == 0) {
        return STATUS_OK;
    }
    text_table table = {0};
    bool used[TIME_PARTS] = {false};
    for (time_part part = 0; part < TIME_PARTS; part++) {
        for (size_t i = 0; i < total->accounts.count; i++) {
            used[part] |= total->accounts.items[i].ns[part] > 0;
        }
    }
    size_t count;
    const run_result *const *named = lookup_named(lookup, total->name, &count);
    bool has_ranks = count > 1 && named[1]->rank != NO_RANK;
    for (size_t i = 1; has_ranks && i < count; i++) {
        if (every_rank || i <= MOST_RANKS || named[i]->rank == total->awaited_rank) {
            add_account_rows(&table, named[i], used);
        }
    }
    if (!has_ranks) {
        add_account_rows(&table, total, used);
    }
    print_title(lookup->run, total, "where the GPU's time went", "");
    TRY(table_print(&table, why));
    const result_metric *skew = result_find_metric(total, metric_table[METRIC_RANK_SKEW].name);
    if (skew && total->awaited_rank != NO_RANK) {
        terminal_line(TONE_PLAIN, "The others wait for rank %d, up to %s in all.",
                      total->awaited_rank, units_duration(skew->value).string);
    }
    return STATUS_OK;
}

status cli_print_shapes(const run_record *run, const run_result *result, failure *why) {
    const work_shapes *shapes = &result->shapes;
    if (shapes->count < 2) {
        return STATUS_OK;
    }
    text_table table = {0};
    metric_set shown = 0;
    for (metric_id id = 0; id < METRIC_COUNT && __builtin_popcountll(shown) < MOST_SHAPE_COLUMNS;
         id++) {
        for (size_t i = 1; i < shapes->count && !(shown & METRIC_BIT(id)); i++) {
            if (work_counts_get(&shapes->items[i].counts, id) !=
                work_counts_get(&shapes->items[0].counts, id)) {
                shown |= METRIC_BIT(id);
            }
        }
    }
    for (const work_shape *shape = shapes->items; shape < shapes->items + shapes->count; shape++) {
        table_put(&table, "instances", ALIGN_RIGHT, TONE_PLAIN,
                  pool_format(&table.strings, "%s%s", units_count((double)shape->instances).string,
                              shape->merged ? ", at most" : ""));
        table_put(&table, "first", ALIGN_RIGHT, TONE_PLAIN,
                  units_count((double)shape->first + 1).string);
        for (metric_set left = shown; left;) {
            add_count(&table, NULL, &shape->counts, metric_set_take(&left));
        }
    }
    print_title(run, result, "its instances differ", "");
    return table_print(&table, why);
}
