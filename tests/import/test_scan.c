#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/random.h"
#include "import/chrome/fields.h"
#include "import/input.h"
#include "tests/support/unit.h"

/* Digits follow the slice, and must not be read as part of it. */
static json_slice slice(const char *string) {
    static char padded[64];
    snprintf(padded, sizeof padded, "%s99999999", string);
    return (json_slice){padded, strlen(string)};
}

TEST(microseconds_are_read_exactly) {
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"0", 0},
        {"7.5", 7500},
        {"-1.25", -1250},
        {"1712195495519689.047", 1712195495519689047},
        {"0.0004", 0},
        {"0.0005", 1},
        {"2.9999999", 3000},
        {"1e3", 1000000},
        {"5e-05", 0},
        {"1.712195495519689047E+15", 1712195495519689047},
        {"2.5e-3", 3},
        {"3.", 3000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns;
        assert_true(json_slice_microseconds(slice(cases[i].text), &ns));
        assert_int_equal(ns, cases[i].ns);
    }
    static const char *const refused[] = {"",         "-",
                                          "N/A",      "1x",
                                          "1.2.3",    "1e",
                                          "e5",       ".e1",
                                          "1e99",     "9223372036854776",
                                          "1234567:", "99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        int64_t ns;
        assert_false(json_slice_microseconds(slice(refused[i]), &ns));
    }
}

TEST(integers_of_every_length_are_read) {
    uint64_t seed = 1;
    int64_t read;
    for (int i = 0; i < 2000; i++) {
        int64_t written = (int64_t)random_next(&seed) / ((int64_t)1 << i % 63);
        char digits[32];
        snprintf(digits, sizeof digits, "%" PRId64, written);
        assert_true(json_slice_integer(slice(digits), &read));
        assert_int_equal(read, written);
    }
    assert_true(json_slice_integer(slice("7.0"), &read) && read == 7);
    assert_false(json_slice_integer(slice("7.5"), &read));
    assert_false(json_slice_integer(slice("9223372036854775808"), &read));
}

TEST(remembered_heads_change_no_outcome) {
    static const char original[] =
        "{\n  \"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"a\\\"b\", \"pid\": 0,\"tid\" :7,\n  "
        "\"ts\": 1.5, \"args\": {\n   \"name\": [1, {}], \"correlation\": 4\n  }, \"bytes\": 2\n}";
    static const char replacements[] = "\"\\{}[],: \nx";
    static head_memory memory;
    uint64_t seed = 2;
    size_t scanned_events = 0;
    for (int round = 0; round < 50000; round++) {
        char event[sizeof original + INPUT_PADDING] = {0};
        size_t length = round % 7 ? strlen(original) : 1 + random_next(&seed) % strlen(original);
        memcpy(event, original, length);
        for (int change = 0; change < round % 3 && length > 1; change++) {
            event[1 + random_next(&seed) % (length - 1)] =
                replacements[random_next(&seed) % sizeof replacements];
        }
        json_cursor plain = {event, event + length, false};
        json_cursor predicted = plain;
        event_fields wanted;
        event_fields found;
        bool scanned = fields_scan(&plain, &wanted, NULL);
        assert_int_equal(fields_scan(&predicted, &found, &memory), scanned);
        assert_ptr_equal(predicted.at, plain.at);
        assert_true(plain.at <= plain.end);
        for (event_field which = 0; which < FIELD_OTHER; which++) {
            assert_ptr_equal(field(&found, which).start, field(&wanted, which).start);
            assert_int_equal(field(&found, which).length, field(&wanted, which).length);
        }
        scanned_events += scanned;
    }
    assert_in_range(scanned_events, 15000, 40000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(microseconds_are_read_exactly),
        cmocka_unit_test(integers_of_every_length_are_read),
        cmocka_unit_test(remembered_heads_change_no_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
