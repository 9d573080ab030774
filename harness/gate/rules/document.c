#include "gate/rules/document.h"

#include <ctype.h>
#include <yaml.h>

#include "base/encoding.h"
#include "base/names.h"

typedef struct {
    document_node *node;
    name_id anchor;
    ARRAY(const document_node *) children;
} open_node;

typedef struct {
    yaml_document *document;
    open_node open[DOCUMENT_DEEPEST];
    size_t depth, nodes;
    name_table anchor_names;
    ARRAY(const document_node *) anchors; /* by name id, less one */
    size_t line, column, offset;          /* the last place looked up */
} tree_builder;

/* The length of the line break at `at`, as libyaml counts breaks; or 0. */
static size_t break_bytes(const char *at) {
    static const char *const breaks[] = {"\n", "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        if (*at == breaks[i][0] && string_starts_with(at, breaks[i])) {
            return strlen(breaks[i]);
        }
    }
    return 0;
}

/* libyaml counts characters, not bytes. Its events come in order, so this only walks forwards. */
static size_t offset_of(tree_builder *builder, yaml_mark_t mark) {
    const char *source = text_string(&builder->document->source);
    while (source[builder->offset] &&
           (builder->line < mark.line ||
            (builder->line == mark.line && builder->column < mark.column))) {
        bool breaks = break_bytes(source + builder->offset) > 0;
        builder->offset += utf8_sequence_bytes(source + builder->offset);
        builder->line += breaks;
        builder->column = breaks ? 0 : builder->column + 1;
    }
    return builder->offset;
}

static bool has_unquoted_star(const char *line, size_t length) {
    for (size_t i = 1; i + 1 < length; i++) {
        if (line[i] == '*' && line[i - 1] == ' ' && !memchr(line, '"', i)) {
            return true;
        }
    }
    return false;
}

/* What a person most likely did on a line that is not YAML. */
static const char *likely_cause(const char *source, const char *line) {
    size_t length = strcspn(line, "\n");
    size_t indent = strspn(line, " \t-");
    if (memchr(line, '\t', indent)) {
        return "; the line is indented with a tab, and YAML needs spaces";
    }
    if (string_starts_with(line, "```")) {
        return "; remove the Markdown code fence";
    }
    /* These two often show on a later line than their own. */
    if (memmem(source, (size_t)(line - source) + length, "\xc2\xa0", 2)) {
        return "; there is a no-break space on this line or an earlier one";
    }
    if (strstr(source, "\n=======") && strstr(source, "<<<<<<< ")) {
        return "; the file holds a merge conflict";
    }
    if (has_unquoted_star(line, length)) {
        return "; a pattern that starts with * needs quotes";
    }
    return "; check the indentation, quotes and brackets";
}

static const char *find_line(const char *source, size_t index) {
    for (; index > 0 && strchr(source, '\n'); index--) {
        source = strchr(source, '\n') + 1;
    }
    return source;
}

static status syntax_error(const yaml_document *document, const yaml_parser_t *parser,
                           failure *why) {
    if (parser->error == YAML_MEMORY_ERROR) {
        return FAIL_MEMORY(why);
    }
    const char *source = text_string(&document->source);
    const char *problem = parser->problem ? parser->problem : "it cannot be read";
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR) {
        line = 0;
        for (size_t i = 0; i < parser->problem_offset && source[i]; i++) {
            line += source[i] == '\n';
        }
        return FAIL_AT(why, document->name, (int)line + 1, "not YAML: %s", problem);
    }
    /* An unclosed quote or bracket, or a missing colon, shows only further on. */
    if (parser->context && !strstr(parser->context, "block") && !strstr(problem, "tab")) {
        line = parser->context_mark.line;
    }
    return FAIL_AT(why, document->name, (int)line + 1, "not YAML: %s%s", problem,
                   likely_cause(source, find_line(source, line)));
}

static bool is_digit_group(const document_node *node) {
    return node->kind == NODE_SCALAR && !node->quoted && isdigit((unsigned char)node->string[0]);
}

/* Within braces a comma ends a value, so {kernels: 1,024} arrives as "kernels: 1" and a key "024"
 * with no value. This puts such numbers together again. */
static void join_split_numbers(yaml_document *document, open_node *map) {
    const document_node **pairs = map->children.items;
    size_t kept = 0;
    for (size_t i = 0; i < map->children.count; i += 2) {
        const document_node *before = kept > 0 ? pairs[kept - 1] : NULL;
        bool continues = before && before->kind == NODE_SCALAR && !before->quoted &&
                         !node_is_empty(before) && strlen(before->string) < 64 &&
                         is_digit_group(pairs[i]) && node_is_empty(pairs[i + 1]) &&
                         pairs[i]->span.start == before->span.end + 1;
        document_node *joined = continues ? pool_alloc(&document->memory, 1, sizeof *joined) : NULL;
        const char *string =
            joined ? pool_format(&document->memory, "%s,%s", before->string, pairs[i]->string)
                   : NULL;
        if (string) {
            *joined = *before;
            joined->string = string;
            joined->span.end = pairs[i]->span.end;
            pairs[kept - 1] = joined;
        } else {
            pairs[kept++] = pairs[i];
            pairs[kept++] = pairs[i + 1];
        }
    }
    map->children.count = kept;
}

static status attach(tree_builder *builder, const document_node *node, name_id anchor, size_t end,
                     failure *why) {
    yaml_document *document = builder->document;
    if (anchor != NO_NAME) {
        builder->anchors.items[anchor - 1] = node;
    }
    if (builder->depth > 0) {
        open_node *parent = &builder->open[builder->depth - 1];
        parent->node->span.end = end;
        return ARRAY_APPEND(&parent->children, node) ? STATUS_OK : FAIL_MEMORY(why);
    }
    if (node_is_empty(node)) {
        return STATUS_OK;
    }
    if (document->root) {
        return FAIL_AT(why, document->name, node->line,
                       "a second YAML document starts here; keep one list of rules in a file");
    }
    document->root = node;
    return STATUS_OK;
}

static status new_node(tree_builder *builder, const yaml_event_t *event, const yaml_char_t *anchor,
                       open_node *made, failure *why) {
    *made = (open_node){.node = pool_alloc(&builder->document->memory, 1, sizeof *made->node)};
    if (!made->node) {
        return FAIL_MEMORY(why);
    }
    made->node->string = "";
    made->node->line = (int)event->start_mark.line + 1;
    made->node->span.start = offset_of(builder, event->start_mark);
    made->node->span.end = offset_of(builder, event->end_mark);
    if (anchor) {
        const char *name = (const char *)anchor;
        made->anchor = names_intern(&builder->anchor_names, name, strlen(name));
        if (made->anchor == NO_NAME ||
            (made->anchor > builder->anchors.count && !ARRAY_PUSH(&builder->anchors))) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

static status take_scalar(tree_builder *builder, const yaml_event_t *event, failure *why) {
    yaml_document *document = builder->document;
    open_node made;
    TRY(new_node(builder, event, event->data.scalar.anchor, &made, why));
    document_node *node = made.node;
    const char *value = (const char *)event->data.scalar.value;
    if (strlen(value) != event->data.scalar.length) {
        return FAIL_AT(why, document->name, node->line, "a value holds a NUL character");
    }
    node->string = pool_copy(&document->memory, value);
    node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (!node->string || !ARRAY_APPEND(&document->scalars, node->span)) {
        return FAIL_MEMORY(why);
    }
    return attach(builder, node, made.anchor, node->span.end, why);
}

static status take_alias(tree_builder *builder, const yaml_event_t *event, failure *why) {
    const char *name = (const char *)event->data.alias.anchor;
    name_id id = names_find(&builder->anchor_names, name, strlen(name));
    if (id == NO_NAME || !builder->anchors.items[id - 1]) {
        return FAIL_AT(why, builder->document->name, (int)event->start_mark.line + 1,
                       "*%.80s names no earlier anchor; a pattern that starts with * needs quotes",
                       name);
    }
    return attach(builder, builder->anchors.items[id - 1], NO_NAME,
                  offset_of(builder, event->end_mark), why);
}

static status open_collection(tree_builder *builder, const yaml_event_t *event, failure *why) {
    if (builder->depth == DOCUMENT_DEEPEST) {
        return FAIL_AT(why, builder->document->name, (int)event->start_mark.line + 1,
                       "nested deeper than the limit of %d levels", DOCUMENT_DEEPEST);
    }
    bool map = event->type == YAML_MAPPING_START_EVENT;
    open_node *made = &builder->open[builder->depth];
    TRY(new_node(builder, event,
                 map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor, made,
                 why));
    made->node->kind = map ? NODE_MAP : NODE_LIST;
    made->node->flow = map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                           : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    builder->depth++;
    return STATUS_OK;
}

static status close_collection(tree_builder *builder, const yaml_event_t *event, failure *why) {
    open_node *closed = &builder->open[--builder->depth];
    document_node *node = closed->node;
    if (node->flow) {
        node->span.end = offset_of(builder, event->end_mark);
        if (node->kind == NODE_MAP) {
            join_split_numbers(builder->document, closed);
        }
    }
    node->count = closed->children.count;
    node->children =
        pool_alloc(&builder->document->memory, node->count + 1, sizeof *node->children);
    for (size_t i = 0; node->children && i < node->count; i++) {
        node->children[i] = closed->children.items[i];
    }
    ARRAY_FREE(&closed->children);
    if (builder->document->memory.exhausted) {
        return FAIL_MEMORY(why);
    }
    return attach(builder, node, closed->anchor, node->span.end, why);
}

static status take_event(tree_builder *builder, const yaml_event_t *event, failure *why) {
    if (++builder->nodes > DOCUMENT_MOST_NODES) {
        return FAIL_AT(why, builder->document->name, (int)event->start_mark.line + 1,
                       "more than the limit of %d keys and values", DOCUMENT_MOST_NODES);
    }
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return take_scalar(builder, event, why);
    case YAML_ALIAS_EVENT:
        return take_alias(builder, event, why);
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return open_collection(builder, event, why);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        /* libyaml ends only what it has started. */
        return builder->depth > 0 ? close_collection(builder, event, why) : STATUS_OK;
    default:
        return STATUS_OK;
    }
}

static status build(tree_builder *builder, yaml_parser_t *parser, failure *why) {
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            return syntax_error(builder->document, parser, why);
        }
        ended = event.type == YAML_STREAM_END_EVENT;
        status outcome = take_event(builder, &event, why);
        yaml_event_delete(&event);
        TRY(outcome);
    }
    return STATUS_OK;
}

status document_parse(const char *name, const char *bytes, size_t length, yaml_document *document,
                      failure *why) {
    *document = (yaml_document){.name = name};
    status outcome = encoding_decode(bytes, length, &document->source, why);
    if (outcome != STATUS_OK) {
        failure_prefix(why, "%s", name);
        return outcome;
    }
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return FAIL_MEMORY(why);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text_string(&document->source),
                                 document->source.length);
    tree_builder builder = {.document = document};
    outcome = build(&builder, &parser, why);
    for (size_t i = 0; i < builder.depth; i++) {
        ARRAY_FREE(&builder.open[i].children);
    }
    ARRAY_FREE(&builder.anchors);
    names_free(&builder.anchor_names);
    yaml_parser_delete(&parser);
    return outcome;
}

void document_free(yaml_document *document) {
    text_free(&document->source);
    ARRAY_FREE(&document->scalars);
    pool_free(&document->memory);
    *document = (yaml_document){0};
}

bool node_is_empty(const document_node *node) {
    return node->kind == NODE_SCALAR && !node->quoted && node->string[0] == '\0';
}
