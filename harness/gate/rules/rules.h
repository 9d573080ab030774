/* Reading rule files. */
#ifndef KGATE_GATE_RULES_RULES_H
#define KGATE_GATE_RULES_RULES_H

#include "gate/rules/rule.h"

enum { RULES_LARGEST_FILE_BYTES = 16 << 20 };

/* These add a file's rules. Metrics outside the metric table are let through: only a run or a store
 * can tell whether they exist. The caller frees `set`, also after a failure. */
status rules_from_document(const yaml_document *document, rule_set *set, failure *why);
status rules_parse(const char *name, const char *bytes, size_t length, rule_set *set, failure *why);
status rules_read(const char *path, rule_set *set, failure *why);

/* The value of the key `rules` in a document that rules_from_document() has taken. */
const document_node *rules_list_node(const yaml_document *document);

#endif
