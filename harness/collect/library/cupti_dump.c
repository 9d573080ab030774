#include "collect/library/cupti_dump.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 32, FILES_PER_PROCESS = 2, MOST_BYTES = 128 * 1024 };

typedef struct {
    cupti_dump_header header;
    uint8_t records[MOST_BYTES];
    char names[MOST_BYTES];
    bool has_kernel;
} dump_content;

size_t cupti_name_offset(CUpti_ActivityKind kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
        return offsetof(CUpti_ActivityKernel9, name);
    case CUPTI_ACTIVITY_KIND_DEVICE:
        return offsetof(CUpti_ActivityDevice4, name);
    default:
        return 0;
    }
}

static bool replace_name(dump_content *dump, uint8_t *field) {
    const char *name;
    memcpy(&name, field, sizeof name);
    if (!name) {
        return true;
    }
    size_t bytes = strlen(name) + 1;
    const char *known = memmem(dump->names, dump->header.name_bytes, name, bytes);
    if (!known) {
        if (bytes > sizeof dump->names - dump->header.name_bytes) {
            return false;
        }
        known = memcpy(dump->names + dump->header.name_bytes, name, bytes);
        dump->header.name_bytes += (uint32_t)bytes;
    }
    uintptr_t position = (uintptr_t)(known - dump->names) + 1;
    memcpy(field, &position, sizeof position);
    return true;
}

static bool add_record(dump_content *dump, const CUpti_Activity *record, size_t bytes) {
    uint8_t *copy = dump->records + dump->header.record_bytes;
    if (bytes > sizeof dump->records - dump->header.record_bytes) {
        return false;
    }
    memcpy(copy, record, bytes);
    size_t name_offset = cupti_name_offset(record->kind);
    if (name_offset > 0 && !replace_name(dump, copy + name_offset)) {
        return false;
    }
    dump->has_kernel |= record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    dump->header.record_bytes += (uint32_t)bytes;
    dump->header.record_count++;
    return true;
}

static void gather(const cupti_functions *cupti, uint8_t *buffer, size_t valid_bytes,
                   dump_content *dump) {
    CUpti_Activity *next = NULL;
    bool more = cupti->ActivityGetNextRecord(buffer, valid_bytes, &next) == CUPTI_SUCCESS;
    while (more) {
        const CUpti_Activity *record = next;
        more = cupti->ActivityGetNextRecord(buffer, valid_bytes, &next) == CUPTI_SUCCESS;
        const uint8_t *end = more ? (const uint8_t *)next : buffer + valid_bytes;
        more &= add_record(dump, record, (size_t)(end - (const uint8_t *)record));
    }
}

static FILE *claim_file(const char *folder) {
    mkdir(folder, 0777);
    for (int number = 0; number < MOST_FILES; number++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%02d.cupti", folder, number) >= (int)sizeof path) {
            break;
        }
        FILE *file = fopen(path, "wbxe");
        if (file || errno != EEXIST) {
            return file;
        }
    }
    return NULL;
}

void cupti_dump(const cupti_functions *cupti, const char *folder, uint8_t *buffer,
                size_t valid_bytes) {
    static atomic_int saved;
    dump_content *dump =
        saved < FILES_PER_PROCESS && valid_bytes > 0 ? calloc(1, sizeof *dump) : NULL;
    if (!dump) {
        return;
    }
    memcpy(dump->header.magic, CUPTI_DUMP_MAGIC, sizeof dump->header.magic);
    dump->header.version = cupti->version;
    dump->header.clock_offset_ns = cupti->clock_offset_ns;
    gather(cupti, buffer, valid_bytes, dump);
    FILE *file = dump->has_kernel && saved++ < FILES_PER_PROCESS ? claim_file(folder) : NULL;
    if (file) {
        fwrite(&dump->header, sizeof dump->header, 1, file);
        fwrite(dump->records, 1, dump->header.record_bytes, file);
        fwrite(dump->names, 1, dump->header.name_bytes, file);
        fclose(file);
    }
    free(dump);
}
