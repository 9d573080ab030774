/* The keys that `accept` writes beside a rule's `max`, read into its digest. */
#ifndef KGATE_GATE_RULES_COUNTS_H
#define KGATE_GATE_RULES_COUNTS_H

#include "gate/rules/fields.h"
#include "gate/rules/rule.h"

typedef status field_taker(field_reader *reader, const map_field *field, gate_rule *rule);

/* Calls `take` for each field of a map. The other arguments are those of fields_of_map(). */
status take_fields(field_reader *reader, const map_field *map, const char *what, bool exact_keys,
                   field_taker *take, gate_rule *rule);

field_taker counts_read_steps, counts_read_outside, counts_read_between, counts_read_shapes,
    counts_read_launched, counts_read_origins;

/* Fills in what those keys leave to `max`, once the whole rule has been read. */
status counts_complete(field_reader *reader, gate_rule *rule);

#endif
