/* A fresh spool for each test, and the trace that it reads back as. */
#ifndef KGATE_TESTS_COLLECT_SPOOL_FIXTURE_H
#define KGATE_TESTS_COLLECT_SPOOL_FIXTURE_H

#include "base/files.h"
#include "collect/collector.h"
#include "collect/library/spool_writer.h"
#include "collect/spool.h"
#include "tests/support/unit.h"

static file_path folder;
static event_trace trace;
static failure why;

static inline int open_spool(void **state) {
    (void)state;
    return folder_create_temporary(&folder, &why) || spool_open(folder.string, &why);
}

static inline int discard_spool(void **state) {
    (void)state;
    folder_discard(folder.string);
    trace_free(&trace);
    return 0;
}

#define SPOOL_TEST(name) cmocka_unit_test_setup_teardown(name, open_spool, discard_spool)

static inline void read_back(void) {
    trace_free(&trace);
    assert_int_equal(spool_read_folder(folder.string, &trace, &why), STATUS_OK);
}

static inline const char *name_at(size_t event) {
    assert_true(event < trace.events.count);
    return names_string(&trace.names, trace.events.items[event].name);
}

static inline void assert_one_loss(const char *part) {
    assert_int_equal(trace.losses.count, 1);
    const char *loss = names_string(&trace.names, trace.losses.items[0]);
    if (!strstr(loss, part)) {
        fail_msg("'%s' lacks '%s'", loss, part);
    }
}

#endif
