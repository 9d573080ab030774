#include "base/random.h"
#include "csv/csv.h"
#include "tests/support/unit.h"

static failure why;
static const csv_request request = {{"value"}, .positive = true};

TEST(every_spelling_gives_the_same_numbers) {
    static const char *const files[] = {
        "value\n1234.5\n950\n",
        "index,value\n0,1234.5\n1,950",
        "\xef\xbb\xbfIndex , VALUE \r\n0, 1234.5\r\n\r\n,\r\n1,950\r\n",
        "Nightly, by \"value\n\nindex;value\n0;1234,5\n1;950\n",
        "sep=;\nindex;value;\n0;1.234,50;\n1;950,00;\n",
        "value\tnote\n1,234.5\ta, b\n950\t\n",
        "note,value\n\"two\nlines, \"\"quoted\"\"\",\"1,234.5\"\nx,=\"950\"\n",
        "value\n1234,5\n950\n",
        "value\n1\u202f234,5\n+950\n",
        "value\n1'234.5\n'950\n",
        "value\n1,2345E+03\n9,5e2\n",
        "| night | value |\n| 1 | 1234.5 |\n| 2 | 950 |\n",
        "index,value\n0,1234.5\n# joined here\nvalue,index\n950,1\n",
        "```\nindex,value\n0,1234.5\n1,950\n```\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        csv_table table;
        if (csv_parse(files[i], strlen(files[i]), &request, &table, &why) != STATUS_OK) {
            fail_msg("%s: %s", files[i], why.message);
        }
        assert_int_equal(table.columns[0].count, 2);
        assert_near(table.columns[0].items[0], 1234.5, 0);
        assert_near(table.columns[0].items[1], 950, 0);
        csv_table_free(&table);
    }
}

TEST(a_guess_or_an_omission_is_announced) {
    static const struct {
        const char *file;
        double first;
        const char *warning;
    } cases[] = {
        {"value\n1.234\n950\n", 1.234, ""},
        {"value\n1,234\n1,234,567\n", 1234, ""},
        {"value\n12,34,567\n950\n", 1234567, ""},
        {"n;value\n0;1.234\n1;1.234.567\n", 1234, ""},
        {"n;value\n0;1,234\n1;0,950\n", 1.234, ""},
        {"n;value\n0;1,234\n1;2,345\n", 1.234, "as 1.234"},
        {"n,value\n0,\"1,234\"\n1,\"2,345\"\n", 1234, "as 1234"},
        {"n,value\n0,1\n1,2\nTotal:,3\n", 1, "line 4 is a summary"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        csv_table table;
        assert_int_equal(csv_parse(cases[i].file, strlen(cases[i].file), &request, &table, &why),
                         STATUS_OK);
        assert_int_equal(table.columns[0].count, 2);
        assert_near(table.columns[0].items[0], cases[i].first, 0);
        const char *warning = table.warnings[table.warnings[0].message[0] == '\0'].message;
        assert_true(cases[i].warning[0] ? strstr(warning, cases[i].warning) != NULL : !warning[0]);
        csv_table_free(&table);
    }
}

TEST(a_refusal_names_its_cause) {
    static const char *const cases[][2] = {
        {" \n", "empty"},
        {"PK\3\4", "workbook"},
        {"index,time\n0,1\n", "column value; the file begins 'index,time'"},
        {"value\n\n", "no rows"},
        {"value,Value\n1,2\n", "twice"},
        {"n,value\n0,1\n1,\n", "line 3 has nothing"},
        {"n,value\n0,1,234\n", "line 2 has 3 cells"},
        {"n,value\n\"a\nb\",1\n#N/A,NaN\n", "line 4: value is 'NaN'"},
        {"value\n12 ms\n", "'12 ms'"},
        {"value\n0x10\n", "'0x10'"},
        {"value\n1e999\n", "'1e999'"},
        {"value\n1.2.2024\n", "'1.2.2024'"},
        {"value\n1 2\n", "'1 2'"},
        {"value\n\u22121\n", "not a positive number"},
        {"value\n0\n", "not a positive number"},
        {"value\n1.5\n1,5\n", "marks are mixed"},
        {"n;value\n0;1.234\n1;950\n", "may be 1.234 or 1234"},
        {"n,value\n0,\"1\n", "never closed"},
        {"n,value\n0,\"1\"2\n", "does not end with its cell"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        csv_table table;
        assert_int_equal(csv_parse(cases[i][0], strlen(cases[i][0]), &request, &table, &why),
                         STATUS_BAD_INPUT);
        if (!strstr(why.message, cases[i][1])) {
            fail_msg("%s: %s", cases[i][0], why.message);
        }
        csv_table_free(&table);
    }
}

TEST(a_mangled_file_gives_whole_rows_of_positive_numbers_or_a_refusal) {
    static const char sample[] = "title\na_ns;b_ns;n\n\"1.234,5\";2;x\n3 000;4e1;\"y\"\"\"\n";
    static const char alphabet[] = "\";,.\n\r 0-e'=\xff\xc2";
    uint64_t seed = 3;
    size_t accepted = 0;
    for (int trial = 0; trial < 20000; trial++) {
        char file[sizeof sample];
        memcpy(file, sample, sizeof file);
        for (int edit = 0; edit < 3; edit++) {
            file[random_next(&seed) % sizeof file] = alphabet[random_next(&seed) % sizeof alphabet];
        }
        csv_table table;
        status outcome =
            csv_parse(file, sizeof file - 1 - random_next(&seed) % 8,
                      &(csv_request){{"a_ns", "b_ns"}, .positive = true}, &table, &why);
        assert_true(outcome == STATUS_OK || outcome == STATUS_BAD_INPUT);
        for (size_t i = 0; outcome == STATUS_OK && i < table.columns[0].count; i++) {
            assert_int_equal(table.columns[0].count, table.columns[1].count);
            assert_true(table.columns[0].items[i] > 0 && isfinite(table.columns[1].items[i]));
        }
        accepted += outcome == STATUS_OK;
        csv_table_free(&table);
    }
    assert_in_range(accepted, 100, 19900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_numbers),
        cmocka_unit_test(a_guess_or_an_omission_is_announced),
        cmocka_unit_test(a_refusal_names_its_cause),
        cmocka_unit_test(a_mangled_file_gives_whole_rows_of_positive_numbers_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
