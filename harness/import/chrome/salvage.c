/* Profilers paste names and arguments between quotes without escaping them. No look-ahead of a
 * character or two can tell where such a string ends, but an event's own keys can: first find where
 * the next event starts, then where the next key does. */
#include "import/chrome/fields.h"

/* Bounds the search from each brace, so that the whole search stays linear. */
enum { LONGEST_KEY = 64, EVENT_HEAD_BYTES = 64 * 1024 };

/* Whether `at` holds a short "key": and, if so, where its value starts. */
static const char *read_key(const char *at, json_slice *key) {
    if (*at != '"') {
        return NULL;
    }
    size_t length = 0;
    while (length < LONGEST_KEY && at[length + 1] != '"' && (unsigned char)at[length + 1] >= ' ') {
        length++;
    }
    const char *colon = at[length + 1] == '"' ? json_skip_space(at + length + 2) : "";
    *key = (json_slice){at + 1, length};
    return *colon == ':' ? json_skip_space(colon + 1) : NULL;
}

/* Where the value of the first "ph" key in the text starts, or NULL. */
static const char *find_phase(const char *at, const char *end) {
    while (at < end && (at = memmem(at, (size_t)(end - at), "\"ph\"", 4)) != NULL) {
        json_slice key;
        const char *value = read_key(at++, &key);
        if (value) {
            return value;
        }
    }
    return NULL;
}

/* An object of a name or of arguments may start with one of an event's keys, but has no phase. */
static bool starts_event(const char *brace, const char *end) {
    json_slice key;
    if (!read_key(json_skip_space(brace + 1), &key)) {
        return false;
    }
    const char *head_end = end - brace > EVENT_HEAD_BYTES ? brace + EVENT_HEAD_BYTES : end;
    const char *next_brace = memchr(brace + 1, '{', (size_t)(head_end - brace - 1));
    const char *close = memchr(brace, '}', (size_t)((next_brace ? next_brace : head_end) - brace));
    if (find_phase(brace, close ? close : next_brace ? next_brace : head_end)) {
        return true;
    }
    /* With sorted keys the arguments come before the phase. */
    json_cursor cursor = {brace, head_end, false};
    event_fields fields;
    return SLICE_IS(key, "args") && fields_scan(&cursor, &fields, NULL) &&
           field(&fields, FIELD_PH).start;
}

const char *salvage_find_event(const char *from, const char *end) {
    for (; from < end && (from = memchr(from, '{', (size_t)(end - from))) != NULL; from++) {
        if (starts_event(from, end)) {
            return from;
        }
    }
    return NULL;
}

/* The closing quote of a string: the first that a field not yet seen follows, or the event's end.
 */
static const char *find_closing_quote(const char *at, const char *last,
                                      const event_fields *fields) {
    for (; at < last && (at = memchr(at, '"', (size_t)(last - at))) != NULL; at++) {
        const char *next = json_skip_space(at + 1);
        json_slice key;
        if (next == last) {
            return at;
        }
        if (*next == ',' && read_key(json_skip_space(next + 1), &key)) {
            event_field which = field_of_key(key);
            if (which != FIELD_OTHER && which != FIELD_NAME && !field(fields, which).start) {
                return at;
            }
        }
    }
    return NULL;
}

/* Whether the text of a broken string holds keys that show it to span parts of two events. */
static bool spans_events(const char *at, const char *end) {
    for (; at < end && (at = memchr(at, '"', (size_t)(end - at))) != NULL; at++) {
        json_slice key;
        if (read_key(at, &key) && (SLICE_IS(key, "ts") || SLICE_IS(key, "dur") ||
                                   SLICE_IS(key, "cat") || SLICE_IS(key, "correlation"))) {
            return true;
        }
    }
    return false;
}

/* Whether another argument follows at `at`, or the end of the arguments. */
static bool ends_argument(const char *at, const char *last) {
    json_slice key;
    at = json_skip_space(at);
    if (*at == ',') {
        at = json_skip_space(at + 1);
        if (read_key(at, &key)) {
            return true;
        }
    }
    if (*at != '}' || at >= last) {
        return false;
    }
    at = json_skip_space(at + 1);
    return at == last || (*at == ',' && read_key(json_skip_space(at + 1), &key) &&
                          field_of_key(key) != FIELD_OTHER);
}

/* A broken string, or a list or object with one inside, ends where the arguments can go on. */
static bool skip_broken_argument(json_cursor *cursor) {
    const char *start = cursor->at;
    int closing = *start == '"' ? '"' : *start == '[' ? ']' : *start == '{' ? '}' : 0;
    const char *at = start + 1;
    for (; closing && at < cursor->end &&
           (at = memchr(at, closing, (size_t)(cursor->end - at))) != NULL;
         at++) {
        if (ends_argument(at + 1, cursor->end)) {
            cursor->at = at + 1;
            return !spans_events(start, at);
        }
    }
    return false;
}

static bool take_arguments(json_cursor *cursor, event_fields *fields) {
    json_slice key;
    member_outcome next;
    for (bool first = true; (next = json_next_member(cursor, first, &key)) == MEMBER_FOUND;
         first = false) {
        json_cursor ahead = *cursor;
        json_slice value;
        if (cursor->at >= cursor->end || !key_is_sound(key)) {
            return false;
        }
        if (json_scan_value(&ahead, &value) && ahead.at < ahead.end &&
            ends_argument(ahead.at, ahead.end)) {
            field_set(fields, field_of_argument(key), value);
            cursor->at = ahead.at;
        } else if (!skip_broken_argument(cursor)) {
            return false;
        }
    }
    return next == MEMBER_NONE && cursor->at <= cursor->end;
}

static bool take_value(json_cursor *cursor, event_field which, event_fields *fields) {
    json_slice value = {0};
    if (which == FIELD_ARGS && *cursor->at == '{') {
        value.start = cursor->at;
        if (!take_arguments(cursor, fields)) {
            return false;
        }
        value.length = (size_t)(cursor->at - value.start);
    } else if (which == FIELD_NAME && *cursor->at == '"') {
        const char *quote = find_closing_quote(cursor->at + 1, cursor->end, fields);
        if (!quote || spans_events(cursor->at, quote)) {
            return false;
        }
        value = (json_slice){cursor->at + 1, (size_t)(quote - cursor->at - 1)};
        cursor->at = quote + 1;
    } else if (!json_scan_value(cursor, &value) || cursor->at > cursor->end) {
        return false;
    }
    field_set(fields, which, value);
    return true;
}

bool salvage_fields(json_slice event, event_fields *fields) {
    const char *last = event.start + event.length - 1;
    const char *phase = find_phase(event.start, last);
    *fields = (event_fields){.salvaged = true};
    if (*event.start != '{' || *last != '}' || !phase || find_phase(phase, last) ||
        memmem(event.start, event.length, json_hole, sizeof json_hole)) {
        return false;
    }
    json_cursor cursor = {event.start, last, false};
    json_slice key;
    member_outcome next;
    for (bool first = true; (next = json_next_member(&cursor, first, &key)) == MEMBER_FOUND;
         first = false) {
        event_field which = field_of_key(key);
        if (cursor.at > last || !key_is_sound(key) ||
            (which != FIELD_OTHER && field(fields, which).start)) {
            return false;
        }
        if (!take_value(&cursor, which, fields)) {
            return false;
        }
    }
    return next == MEMBER_NONE && cursor.at == last + 1;
}
