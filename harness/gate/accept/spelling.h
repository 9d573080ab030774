/* A rule as YAML that reads back to the same rule. */
#ifndef KGATE_GATE_ACCEPT_SPELLING_H
#define KGATE_GATE_ACCEPT_SPELLING_H

#include "gate/rules/rule.h"

/* Appends a block map whose keys stand in `column`, where the text already is. `comments` are whole
 * lines that follow the first key. */
void rule_append_yaml(const gate_rule *rule, size_t column, const char *comments, text *yaml);

#endif
