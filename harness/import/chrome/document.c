#include "import/chrome/document.h"

#include "base/array.h"
#include "import/chrome/flows.h"

enum { RESYNC_MARGIN_BYTES = 64 };

typedef struct {
    import_input *input;
    const document_visitor *visitor;
    document_report *report;
    head_memory *heads;
} walker;

static status refuse_depth(failure *why) {
    return FAIL(why, STATUS_BAD_INPUT, "its JSON nests more than %d deep", MOST_NESTING);
}

/* Afterwards the window is empty only at the end of the input. */
SCAN_INLINE status skip_space(import_input *input, bool commas_too, failure *why) {
    for (;;) {
        input->at = json_skip_space(input->at);
        if (commas_too && *input->at == ',') {
            input->at++;
        } else if (input->at < input->end || input->ended) {
            return STATUS_OK;
        } else {
            TRY(input_extend(input, why));
        }
    }
}

static status deliver(const walker *walk, const event_fields *fields, failure *why) {
    json_slice phase = field(fields, FIELD_PH);
    bool wanted = SLICE_IS(phase, "X") || SLICE_IS(phase, "M");
    return wanted ? walk->visitor->event(walk->visitor->context, fields, why) : STATUS_OK;
}

/* A quote and a brace in a name can end an event early, and leave valid JSON up to there. */
static bool seems_whole(const event_fields *fields, const char *next, const char *end) {
    bool has_phase = field(fields, FIELD_PH).length > 0 || fields->present == 0;
    bool has_time = field(fields, FIELD_TS).start || !SLICE_IS(field(fields, FIELD_PH), "X");
    return has_phase && has_time && (*next == '{' || *next == ']' || *next == ',' || next == end);
}

static const char *back_over_space(const char *start, const char *at, bool commas_too) {
    while (at > start && (json_is_space(at[-1]) || (commas_too && at[-1] == ','))) {
        at--;
    }
    return at;
}

/* The bracket that ends the events: the first after which the document ends or goes on properly. */
static const char *find_array_end(const char *start, const char *end) {
    for (const char *at = start; (at = memchr(at, ']', (size_t)(end - at))) != NULL; at++) {
        const char *before = back_over_space(start, at, true);
        if (before == start || before[-1] != '}') {
            continue;
        }
        json_cursor cursor = {at + 1, end, false};
        json_slice part;
        member_outcome next;
        size_t members = 0;
        while ((next = json_next_member(&cursor, false, &part)) == MEMBER_FOUND &&
               json_scan_value(&cursor, &part) && ++members < MOST_NESTING) {
        }
        if (json_skip_space(at + 1) == end ||
            (next == MEMBER_NONE && json_skip_space(cursor.at) == end)) {
            return at;
        }
    }
    return NULL;
}

static uint64_t count_phases(const char *at, const char *end) {
    uint64_t count = 0;
    for (; (at = memmem(at, (size_t)(end - at), "\"ph\"", 4)) != NULL; at++) {
        count++;
    }
    return count;
}

/* The window starts with text that is no proper event. Moves past it. */
static status recover(const walker *walk, failure *why) {
    import_input *input = walk->input;
    const char *next;
    while ((next = salvage_find_event(input->at + 1, input->end)) == NULL && !input->ended) {
        TRY(input_extend(input, why));
    }
    next = next ? next : find_array_end(input->at, input->end);
    const char *start = input->at;
    input->at = next ? next : input->end;
    json_slice event = {start, (size_t)(back_over_space(start, input->at, true) - start)};
    event_fields fields;
    if (next && event.length > 1 && salvage_fields(event, &fields)) {
        walk->report->salvaged_events++;
        return deliver(walk, &fields, why);
    }
    /* What a cut leaves of the last event is no further loss. */
    uint64_t phases = count_phases(start, input->at);
    walk->report->lost_events += !next ? phases - (phases > 0) : phases > 0 ? phases : 1;
    return STATUS_OK;
}

/* From just past the opening bracket to just past the closing one. */
static status walk_events(const walker *walk, failure *why) {
    import_input *input = walk->input;
    walk->report->has_events = true;
    int flow_quotes[2] = {0};
    for (;;) {
        TRY(skip_space(input, true, why));
        if (input->at == input->end || *input->at == ']') {
            walk->report->cut_off = input->at == input->end;
            input->at += input->at < input->end;
            return STATUS_OK;
        }
        flow_glance flow = *input->at == '{' ? flow_at(input->at) : (flow_glance){0};
        if (flow.end && *flow.end == ',' && flow.quotes == flow_quotes[flow.arrives]) {
            input->at = flow.end + 1;
            continue;
        }
        event_fields fields;
        json_cursor cursor = {input->at, input->end, false};
        bool scanned = *input->at == '{' && fields_scan(&cursor, &fields, walk->heads);
        const char *next = json_skip_space(cursor.at);
        if (cursor.too_deep) {
            return refuse_depth(why);
        }
        if (!input->ended && next >= input->end) {
            TRY(input_extend(input, why));
        } else if (scanned && seems_whole(&fields, next, input->end)) {
            input->at = next;
            flow_quotes[flow.arrives] = flow.end ? flow.quotes : flow_quotes[flow.arrives];
            TRY(deliver(walk, &fields, why));
        } else {
            TRY(recover(walk, why));
        }
    }
}

static const char *const landmarks[] = {"\"traceEvents\"", "\"deviceProperties\"",
                                        "\"distributedInfo\"", "\"WARNING\"", "\"INFO\""};

static bool is_landmark(const char *at) {
    for (size_t i = 0; i < COUNT_OF(landmarks); i++) {
        if (string_starts_with(at, landmarks[i])) {
            return true;
        }
    }
    return false;
}

/* After a broken member: moves to the next key that matters, or to the end. Events that it passes
 * are lost, as when a stray bracket closed their array. */
static status find_landmark(const walker *walk, bool *found, failure *why) {
    import_input *input = walk->input;
    char last = '\0';
    for (input->at += input->at < input->end;; input->at++) {
        if (input_unread(input) < RESYNC_MARGIN_BYTES) {
            TRY(input_extend(input, why));
        }
        *found = *input->at == '"' && is_landmark(input->at);
        if (*found || input->at == input->end) {
            walk->report->cut_off |= !*found && last != '}';
            return STATUS_OK;
        }
        walk->report->lost_events += *input->at == '"' && string_starts_with(input->at, "\"ph\"");
        if (!json_is_space(*input->at)) {
            last = *input->at;
        }
    }
}

typedef enum { STEP_ON, STEP_CLOSED, STEP_BROKEN } member_step;

/* The window starts at a key. */
static status walk_member(const walker *walk, member_step *step, failure *why) {
    import_input *input = walk->input;
    for (;;) {
        json_cursor cursor = {input->at, input->end, false};
        json_slice key = {0};
        json_slice value;
        bool keyed =
            json_scan_string(&cursor, &key) && *(cursor.at = json_skip_space(cursor.at)) == ':';
        cursor.at = keyed ? json_skip_space(cursor.at + 1) : cursor.at;
        *step = STEP_ON;
        if (keyed && SLICE_IS(key, "traceEvents") && *cursor.at == '[') {
            input->at = cursor.at + 1;
            return walk_events(walk, why);
        }
        bool scanned = keyed && json_scan_value(&cursor, &value);
        const char *next = json_skip_space(cursor.at);
        if (cursor.too_deep) {
            return refuse_depth(why);
        }
        if (next >= input->end && !input->ended) {
            TRY(input_extend(input, why));
        } else if (scanned && (*next == ',' || *next == '}')) {
            input->at = next;
            return walk->visitor->member(walk->visitor->context, key, value, why);
        } else {
            *step = STEP_BROKEN;
            return STATUS_OK;
        }
    }
}

/* From just past the opening brace. */
static status walk_object(const walker *walk, failure *why) {
    import_input *input = walk->input;
    while (!walk->report->cut_off) {
        TRY(skip_space(input, true, why));
        member_step step = *input->at == '}' ? STEP_CLOSED : STEP_BROKEN;
        if (*input->at == '"') {
            TRY(walk_member(walk, &step, why));
        }
        if (step == STEP_CLOSED) {
            input->at++;
            TRY(skip_space(input, false, why));
            /* Before the events, a brace may be a broken member's. */
            if (walk->report->has_events || input->at == input->end) {
                return STATUS_OK;
            }
        } else if (step == STEP_BROKEN) {
            bool found;
            TRY(find_landmark(walk, &found, why));
            if (!found) {
                return STATUS_OK;
            }
        }
    }
    return STATUS_OK;
}

status document_walk(import_input *input, const document_visitor *visitor, document_report *report,
                     failure *why) {
    *report = (document_report){0};
    head_memory heads = {0};
    walker walk = {input, visitor, report, &heads};
    TRY(skip_space(input, false, why));
    char opening = *input->at;
    if (opening != '[' && opening != '{') {
        return STATUS_OK;
    }
    input->at++;
    TRY(opening == '[' ? walk_events(&walk, why) : walk_object(&walk, why));
    TRY(skip_space(input, false, why));
    report->has_more = input->at < input->end;
    return STATUS_OK;
}
