#include "base/text.h"
#include "collect/spool.h"

enum { MOST_DEVICES = 1024 };

typedef struct {
    char string[80];
} list_entry;

static bool entry_at(const char *list, int index, list_entry *entry) {
    for (; list && index > 0; index--) {
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    if (!list) {
        return false;
    }
    list += strspn(list, " ");
    snprintf(entry->string, sizeof entry->string, "%.*s", (int)strcspn(list, ", "), list);
    return entry->string[0] != '\0';
}

int spool_device_index(int ordinal, const char *own, const char *outer) {
    list_entry device;
    if (!entry_at(own, ordinal, &device)) {
        return ordinal;
    }
    list_entry candidate;
    int listed = 0;
    for (; listed < MOST_DEVICES && entry_at(outer, listed, &candidate); listed++) {
        if (string_equal(candidate.string, device.string)) {
            return listed;
        }
    }
    /* A device outside the outer list must not take the index of one inside it. */
    int64_t number = 0;
    bool numbered =
        string_to_integer(device.string, &number) && number >= 0 && number < MOST_DEVICES;
    return listed + (numbered ? (int)number : ordinal);
}
