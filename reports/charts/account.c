/* Where each GPU's time went, as stacked bars on one scale. */
#include <math.h>
#include <stdio.h>

#include "reports/charts/charts.h"

enum { ACCOUNT_ROW = 28, MOST_ACCOUNT_ROWS = 24, TOTAL_WIDTH = 72 };

/* Busy time is blue and green; idle time is warm or grey. */
static const colour part_inks[TIME_PARTS] = {
    [TIME_COMPUTE] = INK_BLUE,    [TIME_COMMUNICATION] = INK_GREEN,
    [TIME_COPIES] = INK_SKY,      [TIME_AWAITING_LAUNCH] = INK_ORANGE,
    [TIME_AFTER_WAIT] = INK_RED,  [TIME_DATA_LOADER] = INK_PURPLE,
    [TIME_COMPILING] = 0xf0e442,  [TIME_ALLOCATING] = 0x7a4a1d,
    [TIME_ELSEWHERE] = INK_FAINT, [TIME_UNKNOWN] = 0xc3c9d2,
};

size_t chart_account_rows(const side_array *sides, account_row *rows, size_t most) {
    bool ranked = false;
    for (size_t i = 0; i < sides->count; i++) {
        ranked |= sides->items[i].result->rank != NO_RANK;
    }
    size_t count = 0;
    for (size_t i = 0; i < sides->count; i++) {
        const report_side *side = &sides->items[i];
        const run_result *result = side->result;
        bool repeats_its_ranks = ranked && result->rank == NO_RANK;
        for (size_t gpu = 0; !repeats_its_ranks && gpu < result->accounts.count && count < most;
             gpu++) {
            const time_account *account = &result->accounts.items[gpu];
            account_row *row = &rows[count++];
            *row = (account_row){0};
            snprintf(row->label.string, sizeof row->label.string,
                     result->accounts.count > 1 ? "%.24s, GPU %d" : "%.40s", side->label,
                     account->device);
            for (time_part part = 0; part < TIME_PARTS; part++) {
                row->ns[part] = (double)account->ns[part] / fmax(1, (double)result->instances);
                row->total_ns += row->ns[part];
            }
        }
    }
    return count;
}

static void draw_row(canvas *on, const account_row *row, point at, double pixels_per_ns) {
    for (time_part part = 0; row->total_ns > 0 && part < TIME_PARTS; part++) {
        at.x = chart_share(on, at, row->ns[part] / row->total_ns, row->total_ns * pixels_per_ns,
                           part_inks[part]);
    }
    canvas_text(on, TEXT_LEFT, (point){at.x + 6, at.y}, TOTAL_WIDTH, INK,
                units_duration(row->total_ns).string);
}

void chart_account(canvas *on, const chart_caption *caption, const side_array *sides) {
    account_row rows[MOST_ACCOUNT_ROWS];
    size_t count = chart_account_rows(sides, rows, COUNT_OF(rows));
    double longest_ns = 0;
    double label_width = 0;
    for (size_t i = 0; i < count; i++) {
        longest_ns = fmax(longest_ns, rows[i].total_ns);
        label_width = fmin(200, fmax(label_width, canvas_text_width(rows[i].label.string)));
    }
    if (longest_ns == 0) {
        return;
    }
    double y = frame_begin(on, FRAME_WIDE, caption,
                           "Busy, then idle by cause, in the mean instance under the tracer");
    double edge = FRAME_MARGIN + label_width + 10;
    double pixels_per_ns = (FRAME_WIDE - FRAME_MARGIN - TOTAL_WIDTH - edge) / longest_ns;
    bool visible[TIME_PARTS] = {0};
    for (size_t i = 0; i < count; i++, y += ACCOUNT_ROW) {
        double middle = y + ACCOUNT_ROW / 2.0;
        canvas_text(on, TEXT_LEFT, (point){FRAME_MARGIN, middle}, label_width + 1, INK,
                    rows[i].label.string);
        draw_row(on, &rows[i], (point){edge, middle}, pixels_per_ns);
        for (time_part part = 0; part < TIME_PARTS; part++) {
            visible[part] |= rows[i].ns[part] * pixels_per_ns > 0.5;
        }
    }
    point cursor = {FRAME_MARGIN, y + 16};
    for (time_part part = 0; part < TIME_PARTS; part++) {
        if (visible[part]) {
            frame_legend(on, &cursor, DOT_SQUARE, part_inks[part], time_part_table[part].label);
        }
    }
    frame_end(on, caption, cursor.y + 10);
}
