#include "base/demangle.h"
#include "cli/run_text.h"
#include "cli/table.h"
#include "result/order.h"

typedef struct {
    const run_record *run;
    bool whole_names;
    size_t most;
    const result_kernel **top; /* room for `most` */
} kernel_listing;

static status print_ranking(const kernel_listing *listing, const run_result *result,
                            kernel_ranking ranking, const char *note, failure *why) {
    double total_ns = 0;
    for (size_t i = 0; i < result->kernels.count; i++) {
        total_ns += (double)result->kernels.items[i].time_ns;
    }
    text name = {0};
    result_append_title(listing->run, result, &name);
    terminal_line(TONE_PLAIN, "%s", "");
    terminal_print(TONE_STRONG, "%s", text_string(&name));
    terminal_line(TONE_FAINT, ": %s", note);
    text_table table = {0};
    bool on_cpu = string_equal(listing->run->device_kind, "cpu");
    table_add_column(&table, "kernel", ALIGN_LEFT);
    table_add_column(&table, "launches", ALIGN_RIGHT);
    table_add_column(&table, on_cpu ? "CPU time" : "time", ALIGN_RIGHT);
    table_add_column(&table, "share", ALIGN_RIGHT);
    size_t count = result_top_kernels(result, ranking, listing->top, listing->most);
    for (size_t i = 0; i < count; i++) {
        const result_kernel *kernel = listing->top[i];
        text_clear(&name);
        (listing->whole_names ? demangle_append : demangle_append_short)(&name, kernel->name);
        table_add(&table, TONE_PLAIN, "%s", text_string(&name));
        table_add(&table, TONE_PLAIN, "%s", units_count((double)kernel->count).string);
        if (total_ns > 0) {
            table_add(&table, TONE_PLAIN, "%s", units_duration((double)kernel->time_ns).string);
            table_add(&table, TONE_PLAIN, "%.1f%%", 100 * (double)kernel->time_ns / total_ns);
        } else {
            table_add(&table, TONE_FAINT, "-");
            table_add(&table, TONE_FAINT, "-");
        }
    }
    text_free(&name);
    return table_print(&table, why);
}

static status print_result(const kernel_listing *listing, const run_result *result, failure *why) {
    if (result->kernels.count <= listing->most) {
        return print_ranking(listing, result, KERNELS_BY_TIME, "all kernels, by time", why);
    }
    TRY(print_ranking(listing, result, KERNELS_BY_TIME, "top kernels by time", why));
    return print_ranking(listing, result, KERNELS_BY_COUNT, "top kernels by count", why);
}

status cli_print_top_kernels(const run_record *run, run_text_view view, size_t most, failure *why) {
    if (most == 0) {
        return STATUS_OK;
    }
    kernel_listing listing = {run, view.everything, most, calloc(most, sizeof *listing.top)};
    status outcome = listing.top ? STATUS_OK : FAIL_MEMORY(why);
    for (size_t i = 0; outcome == STATUS_OK && i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        bool wanted = view.match ? glob_match_levels(view.match, result->name)
                                 : !result->range && result->rank == NO_RANK;
        if (wanted && result->kernels.count > 0) {
            outcome = print_result(&listing, result, why);
        }
    }
    free(listing.top);
    return outcome;
}
