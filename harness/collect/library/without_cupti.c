/* Takes the place of the cupti_ files in a build that lacks CUPTI's headers. */
#include "collect/library/cupti_session.h"

status cupti_session_start(failure *why) {
    return FAIL(why, STATUS_UNAVAILABLE,
                "this kgate was built without CUPTI's headers, so it cannot trace a GPU; build it "
                "with the CUDA toolkit, or use --device dry");
}

void cupti_session_flush(void) {
}

void cupti_session_stop(void) {
}
