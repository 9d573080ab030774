/* Profilers paste names and arguments between quotes without escaping them. No look-ahead of a
 * character or two can tell where such a string ends, but an event's own keys can: first find where
 * the next event starts, then where the next key does. */
#include "import/chrome/fields.h"

/* Bounds the search from each brace, so that the whole search stays linear. */
enum { LONGEST_KEY = 24, EVENT_HEAD_BYTES = 64 * 1024 };

/* Whether `at` holds a short "key": and, if so, where its value starts. */
static const char *read_key(const char *at, json_slice *key) {
    if (*at != '"') {
        return NULL;
    }
    size_t length = 0;
    while (length < LONGEST_KEY && at[length + 1] != '"' && at[length + 1] != '\0') {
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

/* Picks known keys out of text whose structure cannot be trusted. A second time stamp means
 * that it holds the rest of another event. */
static bool pick_fields(const char *at, const char *last, event_fields *fields) {
    for (; at < last && (at = memchr(at, '"', (size_t)(last - at))) != NULL; at++) {
        json_slice key;
        json_slice value;
        json_cursor cursor = {read_key(at, &key), last, false};
        if (!cursor.at || *cursor.at == '{' || *cursor.at == '[') {
            continue;
        }
        event_field which = field_of_argument(key);
        which = which == FIELD_OTHER ? field_of_key(key) : which;
        bool is_new = which != FIELD_OTHER && !field(fields, which).start;
        if (which == FIELD_TS && !is_new) {
            return false;
        }
        if (is_new && json_scan_value(&cursor, &value) && cursor.at <= last) {
            field_set(fields, which, value);
        }
    }
    return true;
}

static bool ends_with_brace(const char *start, const char *end) {
    while (end > start && json_is_space(end[-1])) {
        end--;
    }
    return end > start && end[-1] == '}';
}

static bool take_value(json_cursor *cursor, event_field which, event_fields *fields) {
    json_slice value = {0};
    if (which == FIELD_NAME && *cursor->at == '"') {
        const char *quote = find_closing_quote(cursor->at + 1, cursor->end, fields);
        if (!quote) {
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
    if (*event.start != '{' || *last != '}' || !phase || find_phase(phase, last)) {
        return false;
    }
    json_cursor cursor = {event.start, last, false};
    json_slice key;
    member_outcome next;
    for (bool first = true; (next = json_next_member(&cursor, first, &key)) == MEMBER_FOUND;
         first = false) {
        event_field which = field_of_key(key);
        if (cursor.at > last || (which != FIELD_OTHER && field(fields, which).start)) {
            return false;
        }
        if (which == FIELD_ARGS) {
            return pick_fields(cursor.at, last, fields) && ends_with_brace(cursor.at, last);
        }
        if (!take_value(&cursor, which, fields)) {
            return false;
        }
    }
    return next == MEMBER_NONE && cursor.at == last + 1;
}
