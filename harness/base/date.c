#include "base/date.h"

#include <time.h>

#include "base/array.h"

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t\r\n");
}

/* What may follow the seconds: their fraction, and a zone. */
static bool read_rest(const char *at, int64_t *ms) {
    if ((*at == '.' || *at == ',') && strspn(at + 1, "0123456789") > 0) {
        int scale = 100;
        for (at++; *at >= '0' && *at <= '9'; at++, scale /= 10) {
            *ms += (int64_t)(*at - '0') * scale;
        }
    }
    at = skip_spaces(at);
    at += strncmp(at, "UTC", 3) == 0 || strncmp(at, "GMT", 3) == 0 ? 3 : 0;
    struct tm zone = {0};
    at = *skip_spaces(at) ? strptime(at, "%z", &zone) : at;
    *ms -= zone.tm_gmtoff * 1000;
    return at && !*skip_spaces(at);
}

bool date_read(const char *typed, int64_t *ms) {
    static const char *const formats[] = {
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%dT%H:%M",
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%d %H:%M",
        "%Y-%m-%d",
        "%Y/%m/%d %H:%M:%S",
        "%Y/%m/%d %H:%M",
        "%Y/%m/%d",
        "%Y%m%dT%H%M%S",
        "%Y%m%d-%H%M%S",
        "%a %b %d %H:%M:%S %Y",
        "%a %b %d %H:%M:%S UTC %Y",
        "%a, %d %b %Y %H:%M:%S",
        "%Y%m%d",
    };
    enum { MOST_SECONDS_DIGITS = 11, SHORTEST_DATE = 8, EARLIEST_YEAR = 1990 };
    typed = skip_spaces(typed);
    size_t digits = *typed == '@' ? strspn(typed + 1, "0123456789") : 0;
    if (digits > 0 && digits <= MOST_SECONDS_DIGITS) {
        *ms = strtoll(typed + 1, NULL, 10) * 1000;
        return read_rest(typed + 1 + digits, ms);
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm parts = {0};
        const char *rest = strptime(typed, formats[i], &parts);
        int day = parts.tm_mday;
        if (rest && rest - typed >= SHORTEST_DATE && parts.tm_year + 1900 >= EARLIEST_YEAR) {
            *ms = (int64_t)timegm(&parts) * 1000;
            /* timegm() turns 30 February into March. */
            return parts.tm_mday == day && read_rest(rest, ms);
        }
    }
    return false;
}
