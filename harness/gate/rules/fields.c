#include "gate/rules/fields.h"

#include <ctype.h>

#include "base/names.h"

/* In bytes of strings, with each field counted as FIELD_COST more. No file within the limits of
 * size gets here without aliases. */
enum { FIELD_COST = 64, MOST_WORK = 96 << 20 };

static char fold(char character) {
    if (character == '-' || character == ' ') {
        return '_';
    }
    return (char)tolower((unsigned char)character);
}

bool word_equal(const char *typed, const char *known) {
    for (; *typed && fold(*typed) == fold(*known); typed++) {
        known++;
    }
    return !*typed && !*known;
}

static status spend(field_reader *reader, int line, const document_node *node) {
    size_t length = strlen(node->string);
    if (length > DOCUMENT_LONGEST_STRING_BYTES) {
        return FAIL_AT(reader->why, reader->file, line,
                       "a value is longer than the limit of %d bytes",
                       DOCUMENT_LONGEST_STRING_BYTES);
    }
    reader->spent += length + FIELD_COST / 2;
    if (reader->spent > MOST_WORK) {
        return FAIL_AT(reader->why, reader->file, line,
                       "the aliases in this file repeat more than the limit of %d MiB",
                       MOST_WORK >> 20);
    }
    return STATUS_OK;
}

typedef struct {
    field_reader *reader;
    bool exact_keys;
    name_table keys; /* a key's id, less one, is its place in `fields` */
    text folded;
    map_fields *fields;
} field_collector;

static status add_field(field_collector *collector, const document_node *key,
                        const document_node *value, size_t first_own) {
    field_reader *reader = collector->reader;
    text_clear(&collector->folded);
    text_append(&collector->folded, key->string);
    for (size_t i = 0; !collector->exact_keys && i < collector->folded.length; i++) {
        collector->folded.bytes[i] = fold(collector->folded.bytes[i]);
    }
    name_id id =
        names_intern(&collector->keys, text_string(&collector->folded), collector->folded.length);
    if (id == NO_NAME || collector->folded.exhausted) {
        return FAIL_MEMORY(reader->why);
    }
    if (id > collector->fields->count) {
        map_field field = {key->string, key->line, value};
        return ARRAY_APPEND(collector->fields, field) ? STATUS_OK : FAIL_MEMORY(reader->why);
    }
    if (id > first_own) {
        return FAIL_AT(reader->why, reader->file, key->line,
                       "'%.80s' is given twice, here and on line %d%s", key->string,
                       collector->fields->items[id - 1].line,
                       word_equal(key->string, "match") ? "; each rule starts with '- '" : "");
    }
    return STATUS_OK;
}

static bool is_merge_key(const document_node *key) {
    return !key->quoted && string_equal(key->string, "<<");
}

static status collect(field_collector *collector, const document_node *map, size_t depth) {
    field_reader *reader = collector->reader;
    if (map->kind != NODE_MAP || depth == DOCUMENT_DEEPEST) {
        return FAIL_AT(reader->why, reader->file, map->line,
                       "<< merges only maps, and at most %d levels of them", DOCUMENT_DEEPEST);
    }
    TRY(spend(reader, map->line, map));
    size_t first_own = collector->fields->count;
    for (size_t i = 0; i < map->count; i += 2) {
        const document_node *key = map->children[i];
        TRY(spend(reader, key->line, key));
        TRY(spend(reader, key->line, map->children[i + 1]));
        if (key->kind != NODE_SCALAR) {
            return FAIL_AT(reader->why, reader->file, key->line, "a key must be a name");
        }
        if (!is_merge_key(key)) {
            TRY(add_field(collector, key, map->children[i + 1], first_own));
        }
    }
    for (size_t i = 0; i < map->count; i += 2) {
        const document_node *merged = map->children[i + 1];
        size_t parts = merged->kind == NODE_LIST ? merged->count : 1;
        for (size_t j = 0; is_merge_key(map->children[i]) && j < parts; j++) {
            TRY(collect(collector, merged->kind == NODE_LIST ? merged->children[j] : merged,
                        depth + 1));
        }
    }
    return STATUS_OK;
}

status fields_of_map(field_reader *reader, const map_field *map, const char *what, bool exact_keys,
                     map_fields *fields) {
    if (map->value->kind != NODE_MAP) {
        return FAIL_AT(reader->why, reader->file, map->line, "%s must be %s%s", map->key, what,
                       strchr(map->value->string, ':') ? "; a colon needs a space after it" : "");
    }
    field_collector collector = {.reader = reader, .exact_keys = exact_keys, .fields = fields};
    status outcome = collect(&collector, map->value, 0);
    names_free(&collector.keys);
    text_free(&collector.folded);
    return outcome;
}

status field_string(field_reader *reader, const map_field *field, const char **value) {
    const document_node *node = field->value;
    if (node->kind != NODE_SCALAR) {
        return FAIL_AT(reader->why, reader->file, field->line,
                       "%.80s takes one value, not a %s; text with brackets needs quotes",
                       field->key, node->kind == NODE_LIST ? "list" : "map");
    }
    if (node_is_empty(node)) {
        return FAIL_AT(reader->why, reader->file, field->line, "%.80s has no value%s", field->key,
                       strpbrk(field->key, ":=") ? "; write a colon and a space before it" : "");
    }
    *value = pool_copy(reader->strings, node->string);
    return *value ? STATUS_OK : FAIL_MEMORY(reader->why);
}

status field_choice(field_reader *reader, const map_field *field, const char *const *choices,
                    size_t *index) {
    const char *typed = NULL;
    TRY(field_string(reader, field, &typed));
    for (*index = 0; choices[*index]; ++*index) {
        if (word_equal(typed, choices[*index])) {
            return STATUS_OK;
        }
    }
    text listed = {0};
    for (size_t i = 0; choices[i]; i++) {
        text_format(&listed, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    status outcome = FAIL_AT(reader->why, reader->file, field->line, "%s must be %s, not '%.80s'",
                             field->key, text_string(&listed), typed);
    text_free(&listed);
    return outcome;
}

status field_flag(field_reader *reader, const map_field *field, bool *value) {
    size_t index = 0;
    TRY(field_choice(reader, field,
                     (const char *const[]){"true", "false", "yes", "no", "on", "off", NULL},
                     &index));
    *value = index % 2 == 0;
    return STATUS_OK;
}

status field_unknown(field_reader *reader, const map_field *field, const char *suggestion) {
    if (strstr(field->key, "\xc2\xa0")) {
        return FAIL_AT(reader->why, reader->file, field->line,
                       "the key '%.80s' holds a no-break space; YAML needs plain ones", field->key);
    }
    if (suggestion) {
        return FAIL_AT(reader->why, reader->file, field->line, "unknown key '%.80s'; %s",
                       field->key, suggestion);
    }
    return FAIL_AT(reader->why, reader->file, field->line,
                   "unknown key '%.80s'; kgate gate --help lists the keys", field->key);
}
