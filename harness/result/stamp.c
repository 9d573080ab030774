#include "result/stamp.h"

#include <errno.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/timestamp.h"
#include "base/version.h"

static status make_uuid(run_record *run, failure *why) {
    unsigned char bytes[16];
    if (getentropy(bytes, sizeof bytes) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot make a UUID: %s", strerror(errno));
    }
    bytes[6] = (bytes[6] & 0x0f) | 0x40; /* version 4 */
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    text uuid = {0};
    for (size_t i = 0; i < sizeof bytes; i++) {
        text_format(&uuid, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    }
    run->uuid = run_copy(run, text_string(&uuid));
    run->strings.exhausted |= uuid.exhausted;
    text_free(&uuid);
    return STATUS_OK;
}

static void describe_host(run_record *run) {
    struct utsname host;
    run_set(run, &run->environment, "kgate", KGATE_VERSION);
    run_set(run, &run->environment, "cpus",
            pool_format(&run->strings, "%ld", sysconf(_SC_NPROCESSORS_ONLN)));
    if (uname(&host) == 0) {
        run_set(run, &run->environment, "host", host.nodename);
        run_set(run, &run->environment, "os",
                pool_format(&run->strings, "%s %s %s", host.sysname, host.release, host.machine));
    }
}

status run_stamp(run_record *run, failure *why) {
    run->created_ms = timestamp_now_ms();
    describe_host(run);
    return make_uuid(run, why);
}
