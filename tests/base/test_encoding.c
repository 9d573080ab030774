#include "base/encoding.h"
#include "tests/support/unit.h"

#define DECODES(bytes, expected) check_decoding(bytes, sizeof(bytes) - 1, expected)

/* `expected` is NULL for bad input. */
static void check_decoding(const char *bytes, size_t length, const char *expected) {
    text decoded = {0};
    failure why;
    assert_int_equal(encoding_decode(bytes, length, &decoded, &why),
                     expected ? STATUS_OK : STATUS_BAD_INPUT);
    if (expected) {
        assert_string_equal(text_string(&decoded), expected);
    }
    text_free(&decoded);
}

TEST(line_ends_and_marks_are_made_plain) {
    DECODES("", "");
    DECODES("\xef\xbb\xbfx\r\ny\rz\n\xef\xbb\xbfw", "x\ny\nz\nw");
}

TEST(utf16_reads_in_both_orders) {
    DECODES("\xff\xfex\0\x3d\xd8\x00\xde", "x\xf0\x9f\x98\x80");
    DECODES("\xfe\xff\0x\x20\xac", "x€");
    DECODES("x\0\xe9\0", "xé");
}

TEST(stray_bytes_are_windows_1252) {
    DECODES("\x93x\xe9\x94 \xc3\xa9", "“xé” é");
}

TEST(damaged_text_is_refused) {
    DECODES("\xff\xfex", NULL);
    DECODES("\xff\xfe\x3d\xd8", NULL);
    DECODES("\xff\xfe\x3d\xd8x\0", NULL);
    DECODES("\xff\xfe\x00\xde", NULL);
    DECODES("xy\0z", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_and_marks_are_made_plain),
        cmocka_unit_test(utf16_reads_in_both_orders),
        cmocka_unit_test(stray_bytes_are_windows_1252),
        cmocka_unit_test(damaged_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
