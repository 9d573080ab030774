#include "gate/rules/number.h"

#include <math.h>
#include <strings.h>

#include "csv/number.h"
#include "result/metric.h"

typedef enum { SUFFIX_NONE, SUFFIX_PERCENT, SUFFIX_FACTOR, SUFFIX_UNIT } suffix_kind;

typedef struct {
    const char *spelling;
    suffix_kind kind;
    metric_unit unit;
    double scale;
} number_suffix;

static const number_suffix suffixes[] = {
    {"", SUFFIX_NONE, UNIT_NONE, 1},          {"%", SUFFIX_PERCENT, UNIT_NONE, 1},
    {"x", SUFFIX_FACTOR, UNIT_NONE, 1},       {"×", SUFFIX_FACTOR, UNIT_NONE, 1},
    {"ns", SUFFIX_UNIT, UNIT_NS, 1},          {"us", SUFFIX_UNIT, UNIT_NS, 1e3},
    {"\xc2\xb5s", SUFFIX_UNIT, UNIT_NS, 1e3}, {"\xce\xbcs", SUFFIX_UNIT, UNIT_NS, 1e3},
    {"ms", SUFFIX_UNIT, UNIT_NS, 1e6},        {"s", SUFFIX_UNIT, UNIT_NS, 1e9},
    {"B", SUFFIX_UNIT, UNIT_BYTES, 1},        {"kB", SUFFIX_UNIT, UNIT_BYTES, 1e3},
    {"MB", SUFFIX_UNIT, UNIT_BYTES, 1e6},     {"GB", SUFFIX_UNIT, UNIT_BYTES, 1e9},
    {"KiB", SUFFIX_UNIT, UNIT_BYTES, 0x1p10}, {"MiB", SUFFIX_UNIT, UNIT_BYTES, 0x1p20},
    {"GiB", SUFFIX_UNIT, UNIT_BYTES, 0x1p30}, {"dB", SUFFIX_UNIT, UNIT_DECIBELS, 1},
};

typedef struct {
    csv_cell digits; /* with its sign, separators and exponent */
    const number_suffix *suffix;
} typed_number;

/* The longest suffix that fits is the one meant: "ms" and not "s". */
static typed_number split(const char *typed) {
    csv_cell all = csv_trimmed((csv_cell){typed, strlen(typed)});
    typed_number number = {all, &suffixes[0]};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        size_t length = strlen(suffixes[i].spelling);
        if (length > strlen(number.suffix->spelling) && length <= all.length &&
            strncasecmp(all.start + all.length - length, suffixes[i].spelling, length) == 0) {
            number = (typed_number){csv_trimmed((csv_cell){all.start, all.length - length}),
                                    &suffixes[i]};
        }
    }
    return number;
}

/* 1,024 is a thousand or one, and so is 1.024. The first is a thousand of anything that comes
 * whole, and the second is one of anything that does not. NaN when it is no number. */
static double to_value(csv_cell digits, bool whole_expected, bool *ambiguous) {
    double with_point = csv_number(digits, '.');
    double with_comma = csv_number(digits, ',');
    if (isnan(with_point) || isnan(with_comma) || with_point == with_comma) {
        return isnan(with_point) ? with_comma : with_point;
    }
    bool has_point = memchr(digits.start, '.', digits.length);
    *ambiguous = has_point == whole_expected && !memchr(digits.start, 'e', digits.length) &&
                 !memchr(digits.start, 'E', digits.length);
    return has_point || whole_expected ? with_point : with_comma;
}

/* Serving figures keep their source's unit. */
static bool is_in_milliseconds(const char *metric) {
    size_t length = strlen(metric);
    return length > 3 && strcasecmp(metric + length - 3, "_ms") == 0;
}

static metric_unit unit_of(const char *metric) {
    const metric_info *known = metric_find(metric);
    if (known) {
        return known->unit;
    }
    return string_ends_with(metric, "_ns") || is_in_milliseconds(metric) ? UNIT_NS
           : string_ends_with(metric, "_bytes")                          ? UNIT_BYTES
                                                                         : UNIT_NONE;
}

static bool suffix_fits(const number_suffix *suffix, limit_origin origin, metric_unit unit) {
    switch (suffix->kind) {
    case SUFFIX_PERCENT:
        return origin != FROM_ZERO || unit == UNIT_SHARE;
    case SUFFIX_FACTOR:
        return origin == FROM_BASELINE;
    case SUFFIX_UNIT:
        return origin != FROM_BASELINE && unit == suffix->unit;
    default:
        return true;
    }
}

static status check_meaning(const char *typed, const typed_number *number, const rule_limit *limit,
                            failure *why) {
    const limit_kind *kind = limit->kind;
    metric_unit unit = unit_of(limit->metric);
    bool counted = unit == UNIT_COUNT || unit == UNIT_BYTES;
    if (!suffix_fits(number->suffix, kind->origin, unit)) {
        return FAIL(why, STATUS_BAD_INPUT, "'%s' has a unit that does not fit %s of %s%s", typed,
                    kind->key, limit->metric,
                    number->suffix->kind == SUFFIX_UNIT
                        ? ""
                        : "; max_ratio and max_increase are the relative limits");
    }
    bool never_negative = kind->origin == FROM_BASELINE ||
                          (kind->origin == FROM_ZERO && (counted || unit == UNIT_NS));
    if (limit->value < 0 && never_negative) {
        return FAIL(why, STATUS_BAD_INPUT, "%s of %s cannot be negative", kind->key, limit->metric);
    }
    bool plain_amount = limit->value == 0 || *number->digits.start == '+' ||
                        (counted && limit->value == floor(limit->value));
    if (kind->origin == FROM_OTHER_RUN && number->suffix->kind == SUFFIX_NONE && !plain_amount) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "'%s' could be a share or an amount of %s; write a percentage such as 5%%, or "
                    "an amount such as +2",
                    typed, limit->metric);
    }
    return STATUS_OK;
}

status limit_read_number(const char *typed, rule_limit *limit, failure *why) {
    typed_number number = split(typed);
    metric_unit unit = unit_of(limit->metric);
    bool whole_expected = number.suffix->kind == SUFFIX_NONE &&
                          limit->kind->origin != FROM_BASELINE &&
                          !is_in_milliseconds(limit->metric) &&
                          (unit == UNIT_COUNT || unit == UNIT_BYTES || unit == UNIT_NS);
    bool ambiguous = false;
    double value = to_value(number.digits, whole_expected, &ambiguous);
    if (!isfinite(value * number.suffix->scale)) {
        return FAIL(why, STATUS_BAD_INPUT, "%s of %s must be a number, not '%.80s'",
                    limit->kind->key, limit->metric, typed);
    }
    if (ambiguous) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "'%s' could be in the thousands or have a fraction; write it without a "
                    "separator, or with a point and another number of decimals",
                    typed);
    }
    limit->relative = number.suffix->kind == SUFFIX_PERCENT;
    value = limit->relative ? value / 100 : value * number.suffix->scale;
    /* 4.1 MB must be 4,100,000 bytes, not a hair less. */
    if (number.suffix->scale > 1 && fabs(value - round(value)) < fabs(value) * 1e-15) {
        value = round(value);
    }
    if (number.suffix->kind == SUFFIX_UNIT && is_in_milliseconds(limit->metric)) {
        value /= 1e6;
    }
    limit->value = value != 0 ? value : 0;
    return check_meaning(typed, &number, limit, why);
}
