/* Tokenizes a Chrome trace and does nothing with it: the floor under the time of an import. */
#include <stdio.h>

#include "import/chrome/document.h"

static status count_event(void *context, const event_fields *fields, failure *why) {
    (void)fields, (void)why;
    ++*(size_t *)context;
    return STATUS_OK;
}

static status skip_member(void *context, json_slice key, json_slice value, failure *why) {
    (void)context, (void)key, (void)value, (void)why;
    return STATUS_OK;
}

int main(int count, char **words) {
    size_t events = 0;
    document_visitor visitor = {&events, count_event, skip_member};
    document_report report;
    import_input input;
    failure why;
    status outcome = input_open(count > 1 ? words[1] : "-", &input, &why);
    if (outcome == STATUS_OK) {
        outcome = document_walk(&input, &visitor, &report, &why);
    }
    input_close(&input);
    if (outcome == STATUS_OK) {
        printf("%zu\n", events);
    } else {
        fprintf(stderr, "%s\n", why.message);
    }
    return (int)outcome;
}
