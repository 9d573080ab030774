#include "base/timestamp.h"

#include <time.h>

int64_t timestamp_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static short_text formatted(int64_t ms, const char *format) {
    short_text out = {"?"};
    time_t seconds = (time_t)(ms / 1000);
    struct tm parts;
    if (gmtime_r(&seconds, &parts)) {
        strftime(out.string, sizeof out.string, format, &parts);
    }
    return out;
}

short_text timestamp_iso(int64_t ms) {
    return formatted(ms, "%Y-%m-%dT%H:%M:%SZ");
}

short_text timestamp_brief(int64_t ms) {
    return formatted(ms, "%Y-%m-%d %H:%M");
}
