#include "csv/csv.h"

#include <math.h>

#include "base/encoding.h"
#include "csv/number.h"

enum { MOST_TITLE_LINES = 100, LONGEST_QUOTE = 60 };
#define QUOTED(cell)                                                                               \
    (int)((cell).length < LONGEST_QUOTE ? (cell).length : LONGEST_QUOTE), (cell).start

typedef struct {
    csv_cell cell;
    size_t line;
} number_cell;

typedef struct {
    const csv_request *request;
    csv_table *table;
    size_t wanted;                      /* columns */
    size_t positions[CSV_MOST_COLUMNS]; /* theirs in a record */
    size_t width;                       /* of the header */
    csv_cursor cursor;
    csv_record record;
    ARRAY(number_cell) cells; /* row by row */
} csv_reader;

static size_t find_cell(const csv_record *record, const char *name, size_t from) {
    while (from < record->count && !csv_cell_is(record->items[from], name)) {
        from++;
    }
    return from;
}

/* How many of the wanted columns, from the first on, the record names. */
static size_t names_found(const csv_reader *reader) {
    size_t found = 0;
    while (found < reader->wanted &&
           find_cell(&reader->record, reader->request->names[found], 0) < reader->record.count) {
        found++;
    }
    return found;
}

static status take_header(csv_reader *reader, size_t line, failure *why) {
    reader->width = reader->record.count;
    /* With one column, a comma can only be part of a number. */
    if (reader->width == 1) {
        reader->cursor.separator = '\0';
    }
    for (size_t i = 0; i < reader->wanted; i++) {
        const char *name = reader->request->names[i];
        reader->positions[i] = find_cell(&reader->record, name, 0);
        if (find_cell(&reader->record, name, reader->positions[i] + 1) < reader->width) {
            return FAIL(why, STATUS_BAD_INPUT, "line %zu names the column %s twice", line, name);
        }
    }
    return STATUS_OK;
}

/* The header is the first line that has every wanted name, and its separator is the file's. */
static status find_header(csv_reader *reader, const char *content, failure *why) {
    csv_cursor line = {content, 1};
    size_t most_found = 0;
    for (; *line.at && line.line <= MOST_TITLE_LINES; csv_skip_line(&line)) {
        for (const char *separator = "\t;,|"; *separator; separator++) {
            reader->cursor = (csv_cursor){line.at, line.line, *separator};
            status outcome = csv_next_record(&reader->cursor, &reader->record, why);
            size_t found = outcome == STATUS_OK ? names_found(reader) : 0;
            if (found == reader->wanted) {
                return take_header(reader, line.line, why);
            }
            most_found = found > most_found ? found : most_found;
        }
    }
    csv_cell first = {content + strspn(content, " \t\n"), 0};
    first.length = strcspn(first.start, "\n");
    if (first.length == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "the file is empty");
    }
    return FAIL(why, STATUS_BAD_INPUT, "no header row has a column %s; the file begins '%.*s'",
                reader->request->names[most_found], QUOTED(first));
}

/* One more than the position of the last cell that is not empty. */
static size_t used_width(const csv_record *record) {
    size_t width = record->count;
    while (width > 0 && record->items[width - 1].length == 0) {
        width--;
    }
    return width;
}

/* A spreadsheet's closing row would otherwise pass for a measurement. */
static bool is_summary(const csv_record *record) {
    static const char *const words[] = {"total",   "totals", "grand total", "subtotal", "sum",
                                        "average", "avg",    "mean",        "median"};
    size_t first = 0;
    while (first + 1 < record->count && record->items[first].length == 0) {
        first++;
    }
    csv_cell cell = record->items[first];
    cell.length -= cell.length > 0 && cell.start[cell.length - 1] == ':';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (csv_cell_is(cell, words[i])) {
            return true;
        }
    }
    return false;
}

static status take_row(csv_reader *reader, size_t line, failure *why) {
    const csv_record *record = &reader->record;
    if (used_width(record) > reader->width) {
        return FAIL(why, STATUS_BAD_INPUT, "line %zu has %zu cells and the header has %zu%s", line,
                    used_width(record), reader->width,
                    reader->cursor.separator == ',' ? "; a number with a comma needs quotes" : "");
    }
    for (size_t i = 0; i < reader->wanted; i++) {
        size_t position = reader->positions[i];
        if (position >= record->count || record->items[position].length == 0) {
            return FAIL(why, STATUS_BAD_INPUT, "line %zu has nothing in the column %s", line,
                        reader->request->names[i]);
        }
        if (!ARRAY_APPEND(&reader->cells, ((number_cell){record->items[position], line}))) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

static status read_rows(csv_reader *reader, failure *why) {
    while (*reader->cursor.at) {
        size_t line = reader->cursor.line;
        /* A comment, or the fence of a table that was pasted from Markdown. */
        if (string_starts_with(reader->cursor.at, "# ") ||
            string_starts_with(reader->cursor.at, "```")) {
            csv_skip_line(&reader->cursor);
            continue;
        }
        TRY(csv_next_record(&reader->cursor, &reader->record, why));
        if (names_found(reader) == reader->wanted) {
            TRY(take_header(reader, line, why));
        } else if (is_summary(&reader->record)) {
            failure_set(&reader->table->warnings[0], "line %zu is a summary row and is left out",
                        line);
        } else if (used_width(&reader->record) > 0) {
            TRY(take_row(reader, line, why));
        }
    }
    return reader->cells.count > 0
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "there are no rows under the header");
}

/* What the numbers say about their decimal mark. Each is the first such cell, or NULL. */
typedef struct {
    const number_cell *only_point, *only_comma, *two_ways;
    size_t two_way_count;
} mark_evidence;

static mark_evidence weigh_marks(const csv_reader *reader) {
    mark_evidence evidence = {0};
    for (size_t i = reader->cells.count; i-- > 0;) {
        const number_cell *at = &reader->cells.items[i];
        double point = csv_number(at->cell, '.');
        double comma = csv_number(at->cell, ',');
        if (isnan(point) != isnan(comma)) {
            *(isnan(comma) ? &evidence.only_point : &evidence.only_comma) = at;
        } else if (!isnan(point) && point != comma) {
            evidence.two_ways = at;
            evidence.two_way_count++;
        }
    }
    return evidence;
}

static status choose_mark(const csv_reader *reader, char *mark, failure *why) {
    mark_evidence seen = weigh_marks(reader);
    if (seen.only_point && seen.only_comma) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "the decimal marks are mixed: '%.*s' on line %zu and '%.*s' on line %zu",
                    QUOTED(seen.only_point->cell), seen.only_point->line,
                    QUOTED(seen.only_comma->cell), seen.only_comma->line);
    }
    *mark = seen.only_comma ? ',' : '.';
    if (seen.only_point || seen.only_comma || !seen.two_ways) {
        return STATUS_OK;
    }
    char separator = reader->cursor.separator;
    csv_cell cell = seen.two_ways->cell;
    bool has_point = memchr(cell.start, '.', cell.length);
    if (has_point && (separator == ',' || separator == '\0')) {
        return STATUS_OK;
    }
    /* When every number reads two ways, both readings give the same ratios. */
    if (seen.two_way_count == reader->cells.count) {
        *mark = !has_point && separator == ';' ? ',' : '.';
        failure_set(&reader->table->warnings[1],
                    "read '%.*s' on line %zu as %.15g; if that is wrong, give --decimal-mark",
                    QUOTED(cell), seen.two_ways->line, csv_number(cell, *mark));
        return STATUS_OK;
    }
    return FAIL(
        why, STATUS_BAD_INPUT,
        "'%.*s' on line %zu may be %.15g or %.15g; give --decimal-mark . or --decimal-mark ,",
        QUOTED(cell), seen.two_ways->line, csv_number(cell, '.'), csv_number(cell, ','));
}

static status convert(const csv_reader *reader, failure *why) {
    char mark = reader->request->decimal_mark;
    if (!mark) {
        TRY(choose_mark(reader, &mark, why));
    }
    for (size_t i = 0, column = 0; i < reader->cells.count; i++) {
        const number_cell *at = &reader->cells.items[i];
        double value = csv_number(at->cell, mark);
        if (isnan(value) || (reader->request->positive && value <= 0)) {
            return FAIL(why, STATUS_BAD_INPUT, "line %zu: %s is '%.*s', which is not a %snumber",
                        at->line, reader->request->names[column], QUOTED(at->cell),
                        isnan(value) ? "" : "positive ");
        }
        if (!ARRAY_APPEND(&reader->table->columns[column], value)) {
            return FAIL_MEMORY(why);
        }
        column = column + 1 < reader->wanted ? column + 1 : 0;
    }
    return STATUS_OK;
}

static status read_table(csv_reader *reader, const char *content, failure *why) {
    TRY(find_header(reader, content, why));
    TRY(read_rows(reader, why));
    return convert(reader, why);
}

status csv_parse(const char *bytes, size_t length, const csv_request *request, csv_table *table,
                 failure *why) {
    *table = (csv_table){0};
    if (length >= 4 && memcmp(bytes, "PK\3\4", 4) == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "this is a workbook or a zip file; save it as CSV");
    }
    csv_reader reader = {request, table, request->names[1] ? 2 : 1};
    text content = {0};
    status outcome = encoding_decode(bytes, length, &content, why);
    if (outcome == STATUS_OK) {
        outcome = read_table(&reader, text_string(&content), why);
    }
    ARRAY_FREE(&reader.record);
    ARRAY_FREE(&reader.cells);
    text_free(&content);
    return outcome;
}

void csv_table_free(csv_table *table) {
    for (size_t i = 0; i < CSV_MOST_COLUMNS; i++) {
        ARRAY_FREE(&table->columns[i]);
    }
}
