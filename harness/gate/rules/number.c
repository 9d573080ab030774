#include "gate/rules/number.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "result/metric.h"

enum { LONGEST_NUMBER = 63 };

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
    char sign; /* '+', '-' or none */
    char digits[LONGEST_NUMBER +
                1]; /* with its points and commas, and ' ' for any other separator */
    char exponent[LONGEST_NUMBER + 1];
    const number_suffix *suffix;
} typed_number;

static size_t space_bytes(const char *at) {
    static const char *const spaces[] = {" ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (string_starts_with(at, spaces[i])) {
            return strlen(spaces[i]);
        }
    }
    return 0;
}

static const char *skip_spaces(const char *at) {
    while (space_bytes(at) > 0) {
        at += space_bytes(at);
    }
    return at;
}

static bool is_digit(char character) {
    return isdigit((unsigned char)character) != 0;
}

static bool split(const char *at, typed_number *number) {
    at = skip_spaces(at);
    if (*at == '+' || *at == '-') {
        number->sign = *at++;
    }
    for (size_t length = 0;; length++) {
        size_t gap = *at == '_' || *at == '\'' ? 1 : space_bytes(at);
        if (is_digit(*at) || *at == '.' || *at == ',') {
            number->digits[length] = *at++;
        } else if (gap > 0 && length > 0 && is_digit(at[gap])) {
            number->digits[length] = ' ';
            at += gap;
        } else {
            break;
        }
    }
    if (*at == 'e' || *at == 'E') {
        size_t length = 1 + strspn(at + 1, "+-0123456789");
        memcpy(number->exponent, at, length);
        at += length;
    }
    at = skip_spaces(at);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        size_t length = strlen(suffixes[i].spelling);
        if (strncasecmp(at, suffixes[i].spelling, length) == 0 && !*skip_spaces(at + length)) {
            number->suffix = &suffixes[i];
            return true;
        }
    }
    return false;
}

/* Whether the first `length` characters are like 12,345,678 with one kind of separator. */
static bool grouped_in_threes(const char *digits, size_t length) {
    size_t first = strspn(digits, "0123456789");
    bool grouped = first >= 1 && first <= 3 && digits[0] != '0' && (length - first) % 4 == 0;
    for (size_t i = first; grouped && i < length; i++) {
        grouped = (i - first) % 4 == 0 ? digits[i] == digits[first] : is_digit(digits[i]);
    }
    return grouped;
}

/* Where the fraction's separator is, or else the end. */
static size_t find_point(const char *digits, bool whole_expected) {
    size_t length = strlen(digits);
    size_t last = length;
    size_t separators = 0;
    for (size_t i = 0; i < length; i++) {
        if (!is_digit(digits[i])) {
            last = i;
            separators++;
        }
    }
    bool thousands = grouped_in_threes(digits, length) &&
                     (separators > 1 || (whole_expected && digits[last] == ','));
    return thousands || digits[last] == ' ' ? length : last;
}

/* 1,024 is a thousand or one, and so is 1.024. The first is a thousand of anything that comes
 * whole, and the second is one of anything that does not. */
static bool is_ambiguous(const typed_number *number, bool whole_expected) {
    const char *digits = number->digits;
    size_t length = strlen(digits);
    return length > 4 && length < 8 && !number->exponent[0] && grouped_in_threes(digits, length) &&
           digits[length - 4] == (whole_expected ? '.' : ',');
}

static bool to_value(const typed_number *number, bool whole_expected, double *value) {
    const char *digits = number->digits;
    size_t point = find_point(digits, whole_expected);
    if (strspn(digits, "0123456789") < point && !grouped_in_threes(digits, point)) {
        return false;
    }
    char plain[2 * LONGEST_NUMBER + 2];
    size_t length = 0;
    for (size_t i = 0; digits[i]; i++) {
        if (is_digit(digits[i])) {
            plain[length++] = digits[i];
        } else if (i == point) {
            plain[length++] = '.';
        }
    }
    memcpy(plain + length, number->exponent, strlen(number->exponent) + 1);
    return string_to_real(plain, value);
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
    bool plain_amount = limit->value == 0 || number->sign == '+' ||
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
    typed_number number = {0};
    bool readable = strlen(typed) <= LONGEST_NUMBER && split(typed, &number);
    metric_unit unit = unit_of(limit->metric);
    bool whole_expected = readable && number.suffix->kind == SUFFIX_NONE &&
                          limit->kind->origin != FROM_BASELINE &&
                          !is_in_milliseconds(limit->metric) &&
                          (unit == UNIT_COUNT || unit == UNIT_BYTES || unit == UNIT_NS);
    double value = 0;
    if (!readable || !to_value(&number, whole_expected, &value) ||
        !isfinite(value * number.suffix->scale)) {
        return FAIL(why, STATUS_BAD_INPUT, "%s of %s must be a number, not '%.80s'",
                    limit->kind->key, limit->metric, typed);
    }
    if (is_ambiguous(&number, whole_expected)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "'%s' could be in the thousands or have a fraction; write it without a "
                    "separator, or with a point and another number of decimals",
                    typed);
    }
    limit->relative = number.suffix->kind == SUFFIX_PERCENT;
    value = limit->relative ? value / 100 : value * number.suffix->scale;
    /* 4.1 MB must be 4,100,000 bytes, not a hair less. */
    if (number.suffix->scale > 1 && fabs(value - round(value)) < value * 1e-15) {
        value = round(value);
    }
    if (number.suffix->kind == SUFFIX_UNIT && is_in_milliseconds(limit->metric)) {
        value /= 1e6;
    }
    limit->value = number.sign == '-' && value != 0 ? -value : value;
    return check_meaning(typed, &number, limit, why);
}
