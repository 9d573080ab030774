#include "history/lines.h"

static subject_line *find_line(line_set *set, const run_record *run, const run_subject *subject) {
    name_id id = names_intern(&set->names, subject->name, strlen(subject->name));
    if (id == NO_NAME || (id > set->first_namesakes.count && !ARRAY_PUSH(&set->first_namesakes))) {
        set->exhausted = true;
        return NULL;
    }
    run_identity identity = identity_of(run, subject);
    size_t *first = &set->first_namesakes.items[id - 1];
    for (size_t at = *first; at > 0; at = set->lines.items[at - 1].next_namesake) {
        if (identity_differences(&set->lines.items[at - 1].identity, &identity) == 0) {
            return &set->lines.items[at - 1];
        }
    }
    if (set->closed) {
        return NULL;
    }
    if (!ARRAY_APPEND(&set->lines,
                      ((subject_line){identity, run->traced, .next_namesake = *first}))) {
        set->exhausted = true;
        return NULL;
    }
    *first = set->lines.count;
    return &set->lines.items[*first - 1];
}

/* The runs of a group may differ in CPU and in being traced, so each subject's own run decides. */
static const run_record *origin_of(const run_list *list, const run_record *entry,
                                   const char *subject) {
    if (!entry || run_find_subject(entry, subject)) {
        return entry;
    }
    for (size_t i = list->runs.count; i-- > 0;) {
        const run_record *part = &list->runs.items[i];
        if (part->night == entry->night && run_find_subject(part, subject)) {
            return part;
        }
    }
    return NULL;
}

void lines_start_like(line_set *set, const run_list *list, const run_record *like) {
    const run_record *entry = run_list_find(list, like->uuid);

    for (size_t i = 0; i < like->subjects.count; i++) {
        const run_record *origin = origin_of(list, entry, like->subjects.items[i].name);
        find_line(set, origin ? origin : like, &like->subjects.items[i]);
    }
    set->closed = true;
}

const subject_line *lines_take(line_set *set, const run_record *run, const char *subject) {
    const run_subject *held = run_find_subject(run, subject);
    /* One suite's crash leaves the other suites' results good. A cut trace spoils all. */
    subject_line *line =
        held && (run->complete || held->kind == SUBJECT_SUITE) ? find_line(set, run, held) : NULL;
    if (!line) {
        return NULL;
    }
    size_t *nights = &line->nights[run->traced];
    *nights += *nights == 0 || line->last_night[run->traced] != run->night;
    line->last_night[run->traced] = run->night;
    return set->last == 0 || *nights <= set->last ? line : NULL;
}

void lines_free(line_set *set) {
    names_free(&set->names);
    ARRAY_FREE(&set->first_namesakes);
    ARRAY_FREE(&set->lines);
}
