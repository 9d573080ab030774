#include "import/values.h"

#include <ctype.h>
#include <math.h>

#include "base/encoding.h"

status values_read_text(import_job *job, text *content, failure *why) {
    static const char padding[INPUT_PADDING];
    TRY(import_read_all(job, why));
    TRY(encoding_decode(job->input->at, input_unread(job->input), content, why));
    text_append_bytes(content, padding, sizeof padding);
    if (content->exhausted) {
        return FAIL_MEMORY(why);
    }
    content->length -= sizeof padding;
    return STATUS_OK;
}

/* Python and C++ print these, and JSON has none of them. */
static void append_word(text *to, const char *word, size_t length) {
    const char *letters = word + (*word == '-');
    if (strncasecmp(letters, "nan", 3) == 0) {
        text_append(to, "null");
    } else if (strncasecmp(letters, "inf", 3) == 0) {
        text_append(to, letters == word ? "\"inf\"" : "\"-inf\"");
    } else {
        text_append_bytes(to, word, length);
    }
}

/* Generated text can hold half a character, which Jansson refuses. */
static void append_string(text *to, json_slice string) {
    text decoded = {0};
    text_append(to, "\"");
    if (!json_slice_contains(string, "\\u")) {
        text_append_bytes(to, string.start, string.length);
    } else {
        json_slice_decode(string, &decoded);
    }
    for (size_t i = 0; i < decoded.length; i++) {
        char byte = decoded.bytes[i];
        if ((unsigned char)byte < ' ' || byte == '"' || byte == '\\') {
            text_format(to, "\\u%04x", byte);
        } else {
            text_append_bytes(to, &byte, 1);
        }
    }
    text_append(to, "\"");
    to->exhausted |= decoded.exhausted;
    text_free(&decoded);
}

static void append_strict(text *to, json_slice value) {
    json_cursor cursor = {value.start, value.start + value.length, false};
    while (cursor.at < cursor.end) {
        const char *start = cursor.at;
        json_slice string;
        if (*start == '"' && json_scan_string(&cursor, &string)) {
            append_string(to, string);
        } else if (isalnum((unsigned char)*start) || *start == '-') {
            cursor.at = json_find_word_stop(start);
            append_word(to, start, (size_t)(cursor.at - start));
        } else {
            /* Who deletes the last item by hand leaves its comma. */
            bool trailing = *start == ',' && strchr("]}", *json_skip_space(start + 1));
            text_append_bytes(to, start, !trailing);
            cursor.at = start + 1;
        }
    }
}

static size_t line_of(const text *content, const char *at) {
    size_t line = 1;
    for (const char *byte = content->bytes; byte < at; byte++) {
        line += *byte == '\n';
    }
    return line;
}

/* No message quotes the file, which may hold secrets. */
static status parse(const text *content, json_cursor *cursor, size_t flags, json_t **value,
                    failure *why) {
    json_slice slice;
    if (!json_scan_value(cursor, &slice)) {
        return cursor->at >= cursor->end
                   ? FAIL(why, STATUS_BAD_INPUT, "it is cut off")
                   : FAIL(why, STATUS_BAD_INPUT, "line %zu is not valid JSON, or the file was cut",
                          line_of(content, cursor->at));
    }
    text strict = {0};
    append_strict(&strict, slice);
    json_error_t error = {0};
    bool exhausted = strict.exhausted;
    *value = exhausted
                 ? NULL
                 : json_loadb(strict.bytes, strict.length, flags | JSON_DECODE_INT_AS_REAL, &error);
    text_free(&strict);
    if (*value || exhausted) {
        return exhausted ? FAIL_MEMORY(why) : STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT, "line %zu %s",
                line_of(content, slice.start) + (size_t)error.line - 1,
                json_error_code(&error) == json_error_duplicate_key ? "repeats a key"
                                                                    : "is not valid JSON");
}

/* A log's lines may start with a bracket too. */
static bool starts_value(const char *at) {
    char next = *json_skip_space(at + 1);
    return (*at == '{' && (next == '"' || !next)) || (*at == '[' && (next == '{' || !next));
}

/* What is left of a document that lost its beginning. */
static bool is_fragment(const char *line, size_t length) {
    ptrdiff_t depth = 0;
    for (size_t i = 0; i < length; i++) {
        depth += (line[i] == '{') - (line[i] == '}');
    }
    return strchr("]},", *line) || ((*line == '"' || depth < 0) && memmem(line, length, "\":", 2));
}

/* A log may put something before a result, but its own lines may hold other JSON. */
static const char *result_within(const importer *format, json_slice line) {
    bool marked = format->marks[0];
    for (size_t i = 0; marked && i < COUNT_OF(format->marks) && format->marks[i]; i++) {
        marked = json_slice_contains(line, format->marks[i]);
    }
    const char *start = marked ? memmem(line.start, line.length, "{\"", 2) : NULL;
    return start ? start - (start > line.start && start[-1] == '[') : NULL;
}

static status read_each(import_job *job, const text *content, size_t flags, value_reader *read,
                        failure *why) {
    json_cursor cursor = {content->bytes, content->bytes + content->length, false};
    size_t values = 0;
    while ((cursor.at = json_skip_space(cursor.at)) < cursor.end) {
        if (!starts_value(cursor.at)) {
            size_t length = strcspn(cursor.at, "\n");
            if (is_fragment(cursor.at, length)) {
                return FAIL(why, STATUS_BAD_INPUT,
                            "line %zu is part of JSON whose start is missing",
                            line_of(content, cursor.at));
            }
            const char *result = result_within(job->format, (json_slice){cursor.at, length});
            cursor.at = result ? result : cursor.at + length;
            continue;
        }
        json_t *value = NULL;
        TRY(parse(content, &cursor, flags, &value, why));
        status outcome = read(job, value, why);
        json_decref(value);
        TRY(outcome);
        values++;
    }
    return values > 0 ? STATUS_OK : FAIL(why, STATUS_BAD_INPUT, "no line of it starts JSON");
}

status values_read(import_job *job, size_t flags, value_reader *read, failure *why) {
    text content = {0};
    status outcome = values_read_text(job, &content, why);
    if (outcome == STATUS_OK) {
        outcome = read_each(job, &content, flags, read, why);
    }
    text_free(&content);
    return outcome;
}

double value_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    double number = NAN;
    if (json_is_string(value) && string_to_real(json_string_value(value), &number)) {
        return number;
    }
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *value_string(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}
