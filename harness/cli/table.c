#include "cli/table.h"

#include <stdio.h>

#include "base/text.h"

enum { GAP = 2, NARROWEST_TEXT = 24 };

static const char *printable_copy(text_table *table, const char *string) {
    text clean = {0};
    text_append_printable(&clean, string);
    const char *copy = pool_copy(&table->strings, text_string(&clean));
    text_free(&clean);
    return copy;
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t characters_in(const char *string) {
    size_t count = 0;
    for (; *string; string++) {
        count += !continues_character(*string);
    }
    return count;
}

static const char *skip_characters(const char *string, size_t count) {
    for (; *string && count > 0; count--) {
        do {
            string++;
        } while (continues_character(*string));
    }
    return string;
}

void table_add_column(text_table *table, const char *heading, table_alignment alignment) {
    table_column column = {printable_copy(table, heading), alignment, 0};
    if (!column.heading || !ARRAY_APPEND(&table->columns, column)) {
        table->strings.exhausted = true;
    }
}

void table_add(text_table *table, text_tone tone, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *raw = NULL;
    bool formatted = vasprintf(&raw, format, values) >= 0;
    va_end(values);
    table_cell cell = {formatted ? printable_copy(table, raw) : NULL, tone};
    if (!cell.string || !ARRAY_APPEND(&table->cells, cell)) {
        table->strings.exhausted = true;
    }
    if (formatted) {
        free(raw);
    }
}

void table_put(text_table *table, const char *heading, table_alignment alignment, text_tone tone,
               const char *cell) {
    size_t columns = table->columns.count;
    bool first_row = table->cells.count == columns &&
                     (columns == 0 || !string_equal(heading, table->columns.items[0].heading));
    table_column column = {heading, alignment, .optional = true};
    table->strings.exhausted |= first_row && !ARRAY_APPEND(&table->columns, column);
    table_add(table, tone, "%s", cell ? cell : "");
}

static void drop_blank_columns(text_table *table) {
    for (size_t column = table->columns.count; column-- > 0;) {
        size_t count = table->columns.count;
        bool blank = table->columns.items[column].optional;
        for (size_t at = column; blank && at < table->cells.count; at += count) {
            blank = !*table->cells.items[at].string;
        }
        if (!blank) {
            continue;
        }
        size_t kept = 0;
        for (size_t at = 0; at < table->cells.count; at++) {
            table->cells.items[kept] = table->cells.items[at];
            kept += at % count != column;
        }
        table->cells.count = kept;
        memmove(&table->columns.items[column], &table->columns.items[column + 1],
                (--table->columns.count - column) * sizeof(table_column));
    }
}

/* Sets the widths. False when the table cannot be made to fit. */
static bool fit(text_table *table, size_t available) {
    size_t count = table->columns.count;
    size_t total = GAP * (count - 1);
    for (size_t i = 0; i < count; i++) {
        table_column *column = &table->columns.items[i];
        column->width = characters_in(column->heading);
        for (size_t at = i; at < table->cells.count; at += count) {
            size_t width = characters_in(table->cells.items[at].string);
            column->width = width > column->width ? width : column->width;
        }
        total += column->width;
    }
    for (; available > 0 && total > available; total--) {
        table_column *widest = NULL;
        for (size_t i = 0; i < count; i++) {
            table_column *column = &table->columns.items[i];
            if (column->alignment == ALIGN_LEFT &&
                column->width > (widest ? widest->width : NARROWEST_TEXT)) {
                widest = column;
            }
        }
        if (!widest) {
            return false;
        }
        widest->width--;
    }
    return true;
}

/* `owed` is the padding not yet printed, which keeps spaces off the ends of lines. */
static void print_cell(const text_table *table, size_t index, table_cell cell, size_t *owed) {
    const table_column *column = &table->columns.items[index];
    size_t width = characters_in(cell.string);
    size_t padding = width < column->width ? column->width - width : 0;
    *owed += column->alignment == ALIGN_RIGHT ? padding : 0;
    if (width > 0) {
        terminal_print(TONE_PLAIN, "%*s", (int)*owed, "");
        *owed = 0;
    }
    if (width > column->width) {
        size_t head = column->width / 2;
        const char *tail = skip_characters(cell.string, width - (column->width - head - 1));
        terminal_print(cell.tone, "%.*s…%s",
                       (int)(skip_characters(cell.string, head) - cell.string), cell.string, tail);
    } else if (width > 0) {
        terminal_print(cell.tone, "%s", cell.string);
    }
    *owed += GAP + (column->alignment == ALIGN_LEFT ? padding : 0);
    if (index + 1 == table->columns.count) {
        putchar('\n');
        *owed = 0;
    }
}

static void print_grid(const text_table *table) {
    size_t owed = 0;
    size_t columns = table->columns.count;
    for (size_t at = 0; columns > 0 && at < columns + table->cells.count; at++) {
        table_cell cell = at < columns ? (table_cell){table->columns.items[at].heading, TONE_FAINT}
                                       : table->cells.items[at - columns];
        print_cell(table, at % columns, cell, &owed);
    }
}

static void print_blocks(const text_table *table) {
    for (size_t at = 0; at < table->cells.count; at++) {
        size_t index = at % table->columns.count;
        const table_cell *cell = &table->cells.items[at];
        if (index > 0 && *cell->string) {
            terminal_print(TONE_FAINT, "  %s: ", table->columns.items[index].heading);
        }
        if (index == 0 || *cell->string) {
            terminal_line(cell->tone, "%s", cell->string);
        }
    }
}

status table_print(text_table *table, failure *why) {
    status outcome = table->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
    if (outcome == STATUS_OK) {
        drop_blank_columns(table);
    }
    if (outcome == STATUS_OK && table->columns.count > 0) {
        if (fit(table, terminal_width())) {
            print_grid(table);
        } else {
            print_blocks(table);
        }
    }
    pool_free(&table->strings);
    ARRAY_FREE(&table->columns);
    ARRAY_FREE(&table->cells);
    return outcome;
}
