#include "cli/result_table.h"

#include <math.h>

#include "cli/table.h"

enum { GAP = 2, WIDEST_NAME = 40, DEEPEST_INDENT = 6, WIDTH_OFF_TERMINAL = 160 };

/* What a brief table shows beside the latency, under headings short enough for one window. */
static const struct {
    const char *metric, *heading;
} brief_columns[] = {
    {"device_time_ns", "device time"},
    {"kernel_time_ns", "kernel time"},
    {"kernels", "kernels"},
    {"graph_launches", "graphs"},
    {"library_calls", "library"},
    {"flops", "FLOPs"},
    {"collectives", "collectives"},
    {"d2h_copies", "d2h"},
    {"h2d_copies", "h2d"},
    {"d2d_copies", "d2d"},
    {"host_syncs", "syncs"},
    {"sync_ops", "sync ops"},
    {"unknown_reads", "unknown reads"},
    {"compiled_regions", "compiled"},
    {"compilations", "compiles"},
    {"slow_conv_fallbacks", "slow convs"},
    {"layout_transposes", "transposes"},
    {"channels_first_convs", "NCHW convs"},
    {"model_nodes", "nodes"},
    {"cpu_fallback_nodes", "on host"},
    {"peak_memory_bytes", "peak memory"},
};

typedef struct {
    const char *heading;
    table_alignment alignment;
    table_cell *cells; /* one a row */
    size_t width;
} result_column;

typedef struct {
    const run_record *run;
    const outline_row *rows;
    size_t count;
    bool every_metric;
    int depth; /* of the row whose cell is being made */
    pool memory;
    ARRAY(result_column) columns;
    bool has_totals; /* some cell is a total, as no instance was whole */
} result_grid;

/* An empty string is a blank cell. `informative` is set by any cell worth a column. */
typedef table_cell cell_maker(result_grid *grid, const run_result *result, const char *metric,
                              bool *informative);

text_tone cli_verdict_tone(paired_verdict verdict) {
    return verdict == PAIRED_FASTER ? TONE_GOOD : verdict == PAIRED_SLOWER ? TONE_BAD : TONE_PLAIN;
}

static void add_column(result_grid *grid, const char *heading, table_alignment alignment,
                       cell_maker *make, const char *metric) {
    result_column column = {heading, alignment,
                            pool_alloc(&grid->memory, grid->count, sizeof(table_cell)),
                            characters_in(heading)};
    bool informative = false;
    for (size_t i = 0; column.cells && i < grid->count; i++) {
        grid->depth = grid->rows[i].depth;
        column.cells[i] = make(grid, grid->rows[i].result, metric, &informative);
        size_t width = column.cells[i].string ? characters_in(column.cells[i].string) : 0;
        column.width = width > column.width ? width : column.width;
    }
    if (informative && !ARRAY_APPEND(&grid->columns, column)) {
        grid->memory.exhausted = true;
    }
}

static table_cell name_cell(result_grid *grid, const run_result *result, const char *metric,
                            bool *informative) {
    (void)metric;
    text title = {0};
    result_append_title(grid->run, result, &title);
    bool whole = !result->variant && !result->range;
    const char *rest = text_string(&title);
    if (string_starts_with(rest, result->subject)) {
        rest += strlen(result->subject);
        rest += !whole && *rest == '/';
    }
    table_cell cell = {
        pool_format(&grid->memory, "%*s%s%s",
                    GAP * (grid->depth < DEEPEST_INDENT ? grid->depth : DEEPEST_INDENT), "",
                    whole ? "(all)" : "", rest),
        result->state == RESULT_OK ? TONE_PLAIN : TONE_WARNING};
    text_free(&title);
    *informative = true;
    return cell;
}

static table_cell instances_cell(result_grid *grid, const run_result *result, const char *metric,
                                 bool *informative) {
    (void)metric;
    *informative |= result->instances != 1;
    return (table_cell){pool_copy(&grid->memory, units_count((double)result->instances).string)};
}

static table_cell metric_cell(result_grid *grid, const run_result *result, const char *name,
                              bool *informative) {
    const result_metric *metric = result_find_metric(result, name);
    if (!metric) {
        return (table_cell){"-", TONE_FAINT};
    }
    *informative |= grid->every_metric || metric->value != 0;
    bool exact = metric_find(name)->exact;
    if (metric->per_instance && exact && metric->min != metric->max) {
        return (table_cell){pool_format(&grid->memory, "%s–%s",
                                        metric_format(name, metric->min).string,
                                        metric_format(name, metric->max).string)};
    }
    bool is_latency = string_equal(name, "latency_ns");
    bool is_total = !metric->per_instance && result->instances > 1 && !is_latency;
    grid->has_totals |= is_total && metric->value != 0;
    double value = metric->per_instance && !is_latency ? metric->median : metric->value;
    return (table_cell){pool_format(&grid->memory, "%s%s", metric_format(name, value).string,
                                    is_total && value != 0 ? "*" : "")};
}

/* The comparison is of time over the baseline's time, so the speed-up is its inverse. */
static table_cell speedup_cell(result_grid *grid, const run_result *result, const char *metric,
                               bool *informative) {
    (void)metric;
    const paired_comparison *paired = &result->against_baseline;
    if (paired->pairs == 0) {
        return (table_cell){""};
    }
    *informative = true;
    const char *interval =
        isfinite(paired->high) && paired->low > 0
            ? pool_format(&grid->memory, " (%s–%s)", units_factor(1 / paired->high).string,
                          units_factor(1 / paired->low).string)
            : "";
    return (table_cell){pool_format(&grid->memory, "%s%s %s",
                                    units_factor(1 / paired->ratio).string,
                                    interval ? interval : "", paired_verdict_name(paired->verdict)),
                        cli_verdict_tone(paired->verdict)};
}

static const char *latency_heading(const run_record *run) {
    if (string_equal(run->device_kind, "cpu")) {
        return run->traced ? "traced CPU latency" : "CPU latency";
    }
    return run->traced ? "traced latency" : "latency";
}

static void add_columns(result_grid *grid) {
    bool every_metric = grid->every_metric;
    bool is_suite = grid->rows[0].result->variant != NULL;
    bool on_cpu = string_equal(grid->run->device_kind, "cpu");
    add_column(grid, is_suite ? "variant" : "range", ALIGN_LEFT, name_cell, NULL);
    add_column(grid, "instances", ALIGN_RIGHT, instances_cell, NULL);
    add_column(grid, latency_heading(grid->run), ALIGN_RIGHT, metric_cell, "latency_ns");
    add_column(grid, "speed-up", ALIGN_LEFT, speedup_cell, NULL);
    for (const metric_info *metric = metric_table; every_metric && metric->name; metric++) {
        if (!string_equal(metric->name, "latency_ns")) {
            add_column(grid, metric->name, ALIGN_RIGHT, metric_cell, metric->name);
        }
    }
    if (!every_metric && !result_find_metric(grid->rows[0].result, "kernels")) {
        add_column(grid, "operators", ALIGN_RIGHT, metric_cell, "operators");
    }
    for (size_t i = 0; !every_metric && i < COUNT_OF(brief_columns); i++) {
        const char *metric = brief_columns[i].metric;
        /* A suite needs one device time at most, and on the CPU that repeats the latency. */
        bool redundant = is_suite && metric_find(metric)->unit == UNIT_NS &&
                         (on_cpu || string_equal(metric, "kernel_time_ns"));
        if (!redundant) {
            add_column(grid, brief_columns[i].heading, ALIGN_RIGHT, metric_cell, metric);
        }
    }
}

/* The names, and the columns from `first` up to `end`. */
static status print_columns(const result_grid *grid, size_t first, size_t end, failure *why) {
    text_table table = {0};
    const result_column *columns = grid->columns.items;
    for (size_t at = 0; at < end; at = at ? at + 1 : first) {
        table_add_column(&table, columns[at].heading, columns[at].alignment);
    }
    for (size_t row = 0; row < grid->count; row++) {
        for (size_t at = 0; at < end; at = at ? at + 1 : first) {
            table_add(&table, columns[at].cells[row].tone, "%s", columns[at].cells[row].string);
        }
    }
    return table_print(&table, why);
}

static status print_grid(const result_grid *grid, failure *why) {
    const result_column *columns = grid->columns.items;
    size_t available = terminal_width() > 0 ? terminal_width() : WIDTH_OFF_TERMINAL;
    size_t name_width = columns[0].width < WIDEST_NAME ? columns[0].width : WIDEST_NAME;
    for (size_t first = 1, end; first < grid->columns.count; first = end) {
        size_t width = name_width + GAP + columns[first].width;
        for (end = first + 1; end < grid->columns.count; end++) {
            width += GAP + columns[end].width;
            if (width > available) {
                break;
            }
        }
        TRY(print_columns(grid, first, end, why));
    }
    if (grid->columns.count > 2 && string_equal(columns[1].heading, "instances")) {
        terminal_line(TONE_FAINT, "Figures are for one instance%s.",
                      grid->has_totals ? "; * marks a total over all of them" : "");
    }
    return STATUS_OK;
}

status cli_print_result_table(const run_record *run, const run_outline *outline, bool every_metric,
                              failure *why) {
    if (outline->rows.count == 0) {
        return STATUS_OK;
    }
    result_grid grid = {run, outline->rows.items, outline->rows.count, every_metric};
    add_columns(&grid);
    status outcome = grid.memory.exhausted || grid.columns.count == 0 ? FAIL_MEMORY(why)
                                                                      : print_grid(&grid, why);
    ARRAY_FREE(&grid.columns);
    pool_free(&grid.memory);
    return outcome;
}
