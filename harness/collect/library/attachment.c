#include "collect/library/attachment.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "collect/library/nvtx_receiver.h"
#include "collect/library/spool_writer.h"

static atomic_bool for_suite, recorded;

static const char *spool_folder(void) {
    const char *folder = getenv(SPOOL_FOLDER_VARIABLE);
    return folder && *folder ? folder : NULL;
}

static void open_spool(void) {
    failure ignored;
    /* The spool has its own ways to report a failure, and a forked child tries again. */
    spool_open(spool_folder(), &ignored);
    atexit(spool_end);
    recorded = true;
}

bool attach_to_recording(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!recorded && !for_suite && spool_folder()) {
        pthread_once(&once, open_spool);
    }
    return recorded;
}

bool is_attached_to_recording(void) {
    return recorded;
}

void attach_to_suite(void) {
    for_suite = true;
}

EXPORTED int InitializeInjectionNvtx2(nvtx_table_getter *get_table);

int InitializeInjectionNvtx2(nvtx_table_getter *get_table) {
    return (attach_to_recording() || for_suite) && nvtx_attach(get_table);
}
