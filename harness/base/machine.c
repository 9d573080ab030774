#include "base/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum { LINE_BYTES = 256 };

/* The rest of the first line that starts with `key`, or NULL. It points into `line`. */
static const char *find_field(const char *path, const char *key, char line[LINE_BYTES]) {
    FILE *file = fopen(path, "re");
    const char *value = NULL;
    while (file && !value && fgets(line, LINE_BYTES, file)) {
        if (string_starts_with(line, key)) {
            line[strcspn(line, "\n")] = '\0';
            value = line + strlen(key);
            value += strspn(value, " \t:");
        }
    }
    if (file) {
        fclose(file);
    }
    return value;
}

/* 0 when there is none. */
static size_t find_number(const char *path, const char *key) {
    char line[LINE_BYTES];
    const char *value = find_field(path, key, line);
    return value ? strtoull(value, NULL, 10) : 0;
}

size_t machine_free_bytes(void) {
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    size_t bytes = find_number("/proc/meminfo", "MemAvailable") * 1024;
    if (bytes == 0) {
        bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    }
    for (size_t i = 0; i < 2; i++) {
        size_t limit = find_number(limits[i], "");
        bytes = limit > 0 && limit < bytes ? limit : bytes;
    }
    return bytes;
}

void machine_processor_name(char *name, size_t capacity) {
    char line[LINE_BYTES];
    const char *model = find_field("/proc/cpuinfo", "model name", line);
    snprintf(name, capacity, "%s", model && *model ? model : "CPU");
}
