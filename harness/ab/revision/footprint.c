#include "ab/revision/footprint.h"

#include <errno.h>
#include <stdio.h>

#include "ab/library/record.h"
#include "ab/revision/paths.h"

status footprint_add(footprint *used, const char *path, unsigned uses, failure *why) {
    name_id id = names_intern(&used->paths, path, strlen(path));
    while (id != NO_NAME && used->uses.count <= id) {
        id = ARRAY_APPEND(&used->uses, 0) ? id : NO_NAME;
    }
    if (id == NO_NAME) {
        return FAIL_MEMORY(why);
    }
    used->uses.items[id] |= used->uses.items[id] & USE_READ ? uses & ~(unsigned)USE_MADE : uses;
    return STATUS_OK;
}

unsigned footprint_uses(const footprint *used, const char *path) {
    name_id id = names_find(&used->paths, path, strlen(path));
    return id == NO_NAME ? 0 : used->uses.items[id];
}

/* Drops "/." and repeated slashes. ".." stays, since it may follow a link. */
static void tidy(char *path) {
    char *to = path;
    for (const char *at = path; *at; at++) {
        bool is_dot = at[0] == '/' && at[1] == '.' && (at[2] == '/' || !at[2]);
        if (is_dot) {
            at++;
        } else if (at[0] != '/' || (at[1] != '/' && at[1])) {
            *to++ = *at;
        }
    }
    to += to == path;
    *to = '\0';
}

/* Python does not open a source whose compiled form is fresh. False for other uses of its cache. */
static bool to_python_source(char *path, unsigned uses) {
    static const char cache[] = "/__pycache__";
    char *folder = strstr(path, cache);
    if (!folder) {
        return true;
    }
    if (uses != USE_READ || !string_ends_with(path, ".pyc")) {
        return false;
    }
    const char *name = path_last_part(path);
    size_t length = strcspn(name, ".");
    memmove(folder + 1, name, length);
    memcpy(folder + 1 + length, ".py", sizeof ".py");
    return true;
}

static unsigned uses_of(char kind) {
    switch (kind) {
    case RECORD_READ:
        return USE_READ;
    case RECORD_RAN:
        return USE_READ | USE_RAN;
    case RECORD_WROTE:
        return USE_MADE;
    case RECORD_LISTED:
        return USE_LISTED;
    default:
        return USE_LOOKED;
    }
}

static status add_record(footprint *used, char *record, failure *why) {
    char *path = record + 1;
    unsigned uses = uses_of(record[0]);
    used->used_network |= record[0] == RECORD_NETWORK;
    tidy(path);
    bool is_file = !path_within(path, "/proc") && !path_within(path, "/sys") &&
                   (!path_within(path, "/dev") || path_within(path, "/dev/shm"));
    return is_file && to_python_source(path, uses) ? footprint_add(used, path, uses, why)
                                                   : STATUS_OK;
}

status footprint_read(const char *log, footprint *used, failure *why) {
    FILE *file = fopen(log, "rbe");
    if (!file) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot read %s: %s", log, strerror(errno));
    }
    char *record = NULL;
    size_t capacity = 0;
    status outcome = STATUS_OK;
    while (outcome == STATUS_OK && getdelim(&record, &capacity, '\0', file) > 0) {
        outcome = record[0] && record[1] == '/' ? add_record(used, record, why) : STATUS_OK;
    }
    free(record);
    fclose(file);
    return outcome;
}

void footprint_free(footprint *used) {
    names_free(&used->paths);
    ARRAY_FREE(&used->uses);
    *used = (footprint){0};
}
