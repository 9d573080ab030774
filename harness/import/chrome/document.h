/* Walks a Chrome trace, an array of events or an object with `traceEvents`, in constant memory. It
 * resumes at the next event after one that it cannot read. */
#ifndef KGATE_IMPORT_CHROME_DOCUMENT_H
#define KGATE_IMPORT_CHROME_DOCUMENT_H

#include "import/chrome/fields.h"
#include "import/input.h"

/* Slices are valid during the call. */
typedef struct {
    void *context;
    /* Events of the phases X and M. */
    status (*event)(void *context, const event_fields *fields, failure *why);
    /* The object's other members. */
    status (*member)(void *context, json_slice key, json_slice value, failure *why);
} document_visitor;

typedef struct {
    bool has_events; /* it has the array, even if that is empty */
    bool cut_off;
    bool has_more; /* text follows the document's end */
    uint64_t lost_events, salvaged_events;
} document_report;

status document_walk(import_input *input, const document_visitor *visitor, document_report *report,
                     failure *why);

#endif
