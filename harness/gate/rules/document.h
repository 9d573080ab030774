/* One YAML document as a tree that remembers where each node was written. An alias is the node that
 * it names, not a copy, so a small file cannot grow into a large tree. */
#ifndef KGATE_GATE_RULES_DOCUMENT_H
#define KGATE_GATE_RULES_DOCUMENT_H

#include "base/array.h"
#include "base/pool.h"
#include "base/status.h"
#include "base/text.h"

enum {
    DOCUMENT_DEEPEST = 16,
    DOCUMENT_MOST_NODES = 2000000,
    DOCUMENT_LONGEST_STRING_BYTES = 64 << 10
};

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } node_kind;

/* Bytes of the document's source. */
typedef struct {
    size_t start, end;
} source_span;

typedef struct document_node {
    node_kind kind;
    const char *string; /* "" for a list or a map */
    bool quoted;
    bool flow; /* written in brackets or braces */
    int line;  /* from 1 */
    source_span span;
    const struct document_node **children; /* a map's keys and values alternate */
    size_t count;
} document_node;

/* A zeroed document is empty. It owns its nodes and their strings. */
typedef struct {
    const char *name;
    text source;                /* UTF-8 with LF line ends */
    const document_node *root;  /* NULL when the file holds nothing */
    ARRAY(source_span) scalars; /* in order; a # outside them starts a comment */
    pool memory;
} yaml_document;

/* `name` is for messages. The caller frees `document`, also after a failure. */
status document_parse(const char *name, const char *bytes, size_t length, yaml_document *document,
                      failure *why);
void document_free(yaml_document *document);

/* Whether no value was written. */
bool node_is_empty(const document_node *node);

/* Bad input, as "FILE:LINE: message". */
#define FAIL_AT(why, file, line, ...)                                                              \
    (failure_set(why, __VA_ARGS__), failure_prefix(why, "%s:%d", file, line), STATUS_BAD_INPUT)

#endif
