#include "trace/origins.h"

#include "base/pages.h"

/* An installed package's line serves only where no line of the user's own is around it. */
typedef enum { FRAME_UNSEEN, FRAME_PLUMBING, FRAME_INSTALLED, FRAME_OWN } frame_owner;

/* PyTorch's profiler cuts sys.path's folders off a file's name; other sources leave them on. */
static const char *const plumbing[] = {
    "<frozen *",      "torch/*",    "triton/*",     "kgate/*",           "*/torchinductor_*",
    "_pytest/*",      "pluggy/*",   "runpy.py(*",   "threading.py(*",    "contextlib.py(*",
    "functools.py(*", "queue.py(*", "concurrent/*", "multiprocessing/*", "asyncio/*",
};

static frame_owner owner_of(const char *frame) {
    const char *package = strstr(frame, "site-packages/");
    package = package ? package : strstr(frame, "dist-packages/");
    if (!package && strstr(frame, "/lib/python3")) {
        return FRAME_PLUMBING;
    }
    for (size_t i = 0; i < COUNT_OF(plumbing); i++) {
        if (glob_match(plumbing[i], package ? strchr(package, '/') + 1 : frame)) {
            return FRAME_PLUMBING;
        }
    }
    return package ? FRAME_INSTALLED : FRAME_OWN;
}

/* The bracket before the number in "model.py(88): forward", or NULL. */
static const char *find_line(const char *frame) {
    for (const char *at = strchr(frame, '('); at; at = strchr(at + 1, '(')) {
        size_t digits = strspn(at + 1, "0123456789");
        if (digits > 0 && at > frame && at[digits + 1] == ')' &&
            (at[digits + 2] == ':' || at[digits + 2] == '\0')) {
            return at;
        }
    }
    return NULL;
}

/* False when out of memory. */
static bool read_frame(event_trace *trace, name_id name, name_id *source, uint8_t *owner) {
    const char *frame = names_string(&trace->names, name);
    const char *line = find_line(frame);
    *owner = (uint8_t)(line ? owner_of(frame) : FRAME_PLUMBING);
    if (*owner == FRAME_PLUMBING) {
        return true;
    }
    text place = {0};
    text_append_bytes(&place, frame, (size_t)(line - frame));
    text_append(&place, ":");
    text_append_bytes(&place, line + 1, strcspn(line + 1, ")"));
    *source = place.exhausted ? NO_NAME : names_intern(&trace->names, place.bytes, place.length);
    text_free(&place);
    return *source != NO_NAME;
}

static event_origin origin_around(const trace_index *index, event_id event) {
    event_id parent = index->facts[event].parent;
    return parent == NO_EVENT ? (event_origin){NO_EVENT, NO_EVENT} : index->origins[parent];
}

/* A range that one function opens and another closes outlives the frame that it began in. */
static event_origin inherited(const trace_index *index, event_id id) {
    int64_t now_ns = index->events[id].start_ns;
    event_origin origin = origin_around(index, id);
    while (origin.op != NO_EVENT && index->events[origin.op].end_ns <= now_ns) {
        origin.op = origin_around(index, origin.op).op;
    }
    while (origin.frame != NO_EVENT && index->events[origin.frame].end_ns <= now_ns) {
        origin.frame = origin_around(index, origin.frame).frame;
    }
    return origin;
}

static bool is_operator(const trace_event *event) {
    return event->kind == EVENT_HOST_OP || event->kind == EVENT_NODE ||
           event->kind == EVENT_LIBRARY;
}

static bool fill_origins(event_trace *trace, trace_index *index, uint8_t *owners) {
    for (event_id id = 0; id < index->count; id++) {
        const trace_event *event = &index->events[id];
        event_origin origin = index_runs_on_device(index, id) ? (event_origin){NO_EVENT, NO_EVENT}
                                                              : inherited(index, id);
        if (is_operator(event)) {
            origin.op = id;
        } else if (event->kind == EVENT_FRAME) {
            uint8_t *owner = &owners[event->name];
            if (*owner == FRAME_UNSEEN &&
                !read_frame(trace, event->name, &index->source_of_frame[event->name], owner)) {
                return false;
            }
            uint8_t outer = origin.frame == NO_EVENT ? FRAME_INSTALLED
                                                     : owners[index->events[origin.frame].name];
            origin.frame = *owner >= outer ? id : origin.frame;
        }
        index->origins[id] = origin;
    }
    return true;
}

status origins_find(event_trace *trace, trace_index *index, failure *why) {
    if (!(index->kinds &
          (1U << EVENT_HOST_OP | 1U << EVENT_NODE | 1U << EVENT_LIBRARY | 1U << EVENT_FRAME))) {
        return STATUS_OK;
    }
    index->origins = pages_prefer_huge(malloc(index->count * sizeof *index->origins));
    index->source_of_frame = calloc(names_limit(&trace->names), sizeof *index->source_of_frame);
    uint8_t *owners = calloc(names_limit(&trace->names), sizeof *owners);
    bool fits =
        index->origins && index->source_of_frame && owners && fill_origins(trace, index, owners);
    free(owners);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}
