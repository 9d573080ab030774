/* What the dialects of the Chrome trace format share: PyTorch's, ONNX Runtime's and kgate's own. */
#ifndef KGATE_IMPORT_CHROME_READER_H
#define KGATE_IMPORT_CHROME_READER_H

#include "import/builder.h"
#include "import/chrome/fields.h"
#include "import/importer.h"

typedef struct {
    ARRAY(key_value) devices; /* id and name, in the reader's pool */
    ARRAY(trace_event) loads; /* of code, not yet on a thread */
    bool rocm, overflowed;
} kineto_state;

typedef struct {
    bool seen, has_kernels, off_host;
    const char *device_kind;
} onnx_state;

/* The part that is being read. */
typedef struct {
    bool open;
    trace_part part;
    int64_t events_promised;
    int64_t first_tid;
    ARRAY(uint32_t) tracks; /* by `tid`, from the first */
} native_state;

/* Most events are on the thread of the one before, so its short `pid` and `tid` are kept as text.
 */
typedef struct {
    uint64_t pid, tid;
    uint32_t track;
} last_thread;

/* A name that needed no decoding. Most are long and come again, so they are found by a few of their
 * bytes and not hashed whole. */
typedef struct {
    const char *string; /* in the trace's names */
    uint32_t length;
    name_id name;
} recent_name;

enum { RECENT_NAME_BITS = 10 };

typedef struct {
    import_job *job;
    trace_builder builder;
    pool strings;
    text scratch;
    last_thread last;
    recent_name recent_names[1 << RECENT_NAME_BITS];
    uint64_t spans;      /* events of phase X, whether they were of use or not */
    uint64_t unreadable; /* those among them with a field missing or out of range */
    kineto_state kineto;
    onnx_state onnx;
    native_state native;
    const char *earlier_workload; /* of the part before, in the pool */
} chrome_reader;

/* Sets the event's times. Counts it as unreadable and gives false if it has none. */
bool reader_times(chrome_reader *reader, const event_fields *fields, trace_event *event);
status reader_name(chrome_reader *reader, json_slice string, name_id *name, failure *why);
/* A string in the reader's pool. NULL when out of memory. */
const char *reader_copy(chrome_reader *reader, json_slice string);
/* A `pid` or `tid`: the number, or a number that stands for the text. */
int64_t reader_identity(json_slice value);
/* Adds a host event, with the name and thread that its fields give. */
status reader_add_host(chrome_reader *reader, const event_fields *fields, json_slice name,
                       trace_event *event, failure *why);

status kineto_event(chrome_reader *reader, const event_fields *fields, failure *why);
status kineto_member(chrome_reader *reader, json_slice key, json_slice value, failure *why);
status kineto_finish(chrome_reader *reader, failure *why);

status overhead_event(chrome_reader *reader, const event_fields *fields, failure *why);
status overhead_finish(chrome_reader *reader, failure *why);

/* Whether operators go on after the last GPU record, where they should have launched kernels. */
status overflow_find(const event_trace *trace, bool *found, failure *why);

/* Each refuses, by name, the sign of an accelerator whose work kgate would miscount. */
status foreign_check_category(json_slice category, failure *why);
status foreign_check_copy(json_slice name, failure *why);
status foreign_check_metadata(const event_fields *fields, failure *why);

bool onnx_owns(const event_fields *fields);
status onnx_event(chrome_reader *reader, const event_fields *fields, failure *why);
status onnx_finish(chrome_reader *reader, failure *why);

/* Starts a part, after it has handed over the one before, or adds a track. */
status native_metadata(chrome_reader *reader, const event_fields *fields, failure *why);
status native_event(chrome_reader *reader, const event_fields *fields, failure *why);
/* Hands over the open part. */
status native_finish(chrome_reader *reader, failure *why);
void native_free(native_state *native);

#endif
