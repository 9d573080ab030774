/* A rule file while it is being changed. */
#ifndef KGATE_GATE_ACCEPT_DRAFT_H
#define KGATE_GATE_ACCEPT_DRAFT_H

#include "gate/rules/rules.h"

typedef enum { EDIT_NONE, EDIT_REWRITE, EDIT_REMOVE } rule_edit;

/* A zeroed draft is empty. */
typedef struct {
    bool exists, has_mark, has_crlf; /* of the file as it was found */
    yaml_document document;
    rule_set set;     /* the file's rules, which may be changed in place, then the new ones */
    size_t old_count; /* how many came from the file */
    rule_edit *edits; /* for each of those */
    text content;     /* what draft_render() made */
} rules_draft;

/* A missing or blank file starts as a heading with no rules. `path` must outlive the draft. The
 * caller frees `draft`, also after a failure. */
status draft_open(const char *path, rules_draft *draft, failure *why);
/* Fills `content`, and makes sure that it reads back. This reorders the new rules. */
status draft_render(rules_draft *draft, failure *why);
void draft_free(rules_draft *draft);

#endif
