#include "base/names.h"

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t hash = length;
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    for (size_t i = 0; i < length; i++) {
        word = word << 8 | at[i];
    }
    return mix(mix(hash, word), 0);
}

/* The slot that holds these bytes, or the empty one where they belong. */
static name_id *find_slot(const name_table *table, const char *bytes, size_t length,
                          uint32_t hash) {
    size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        name_id id = table->slots[at];
        if (id == NO_NAME) {
            return &table->slots[at];
        }
        const name_entry *entry = &table->entries.items[id - 1];
        if (entry->hash == hash && entry->length == length &&
            memcmp(entry->string, bytes, length) == 0) {
            return &table->slots[at];
        }
    }
}

static bool grow_slots(name_table *table) {
    size_t slot_count = table->slot_count ? table->slot_count * 2 : 256;
    name_id *slots = calloc(slot_count, sizeof *slots);
    if (!slots) {
        return false;
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    for (size_t i = 0; i < table->entries.count; i++) {
        const name_entry *entry = &table->entries.items[i];
        *find_slot(table, entry->string, entry->length, entry->hash) = (name_id)(i + 1);
    }
    return true;
}

name_id names_intern(name_table *table, const char *bytes, size_t length) {
    if (length > UINT32_MAX ||
        (table->entries.count * 2 >= table->slot_count && !grow_slots(table))) {
        return NO_NAME;
    }
    uint32_t hash = (uint32_t)hash_bytes(bytes, length);
    name_id *slot = find_slot(table, bytes, length, hash);
    if (*slot == NO_NAME) {
        name_entry entry = {pool_copy_bytes(&table->strings, bytes, length), (uint32_t)length,
                            hash};
        if (!entry.string || !ARRAY_APPEND(&table->entries, entry)) {
            return NO_NAME;
        }
        *slot = (name_id)table->entries.count;
    }
    return *slot;
}

name_id names_find(const name_table *table, const char *bytes, size_t length) {
    if (table->slot_count == 0) {
        return NO_NAME;
    }
    return *find_slot(table, bytes, length, (uint32_t)hash_bytes(bytes, length));
}

const char *names_string(const name_table *table, name_id id) {
    return id == NO_NAME ? "" : table->entries.items[id - 1].string;
}

size_t names_limit(const name_table *table) {
    return table->entries.count + 1;
}

void names_free(name_table *table) {
    ARRAY_FREE(&table->entries);
    free(table->slots);
    pool_free(&table->strings);
    *table = (name_table){0};
}
