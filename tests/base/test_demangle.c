#include "base/array.h"
#include "base/demangle.h"
#include "tests/support/unit.h"

static void assert_gives(void (*append)(text *, const char *), const char *name,
                         const char *expected) {
    text out = {0};
    append(&out, name);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

TEST(whole_names) {
    assert_gives(demangle_append, "_ZN2ns4fillIfEEvPT_i", "void ns::fill<float>(float*, int)");
    assert_gives(demangle_append, "i", "i");
    assert_gives(demangle_append, "_Z", "_Z");
    assert_gives(demangle_append, "_Z99short", "_Z99short");
}

TEST(a_name_that_the_library_cannot_read_gives_its_beginning) {
    assert_gives(demangle_append, "_ZN2ns12_GLOBAL__N_14fillI?cut", "ns::fill");
    assert_gives(demangle_append, "_Z5saxpy?", "saxpy");
}

TEST(many_back_references_are_read_unless_they_explode) {
    text mangled = {0};
    text whole = {0};
    text_append(&mangled, "_Z1fPi");
    text_append(&whole, "f(int*");
    for (int i = 0; i < 30; i++) {
        text_append(&mangled, "S_");
        text_append(&whole, ", int*");
    }
    text_append(&whole, ")");
    assert_gives(demangle_append, text_string(&mangled), text_string(&whole));
    /* Each parameter is a template of three of the one before. */
    text_clear(&mangled);
    text_append(&mangled, "_Z1f1AIiE");
    for (const char *last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++) {
        text_format(&mangled, "S_IS%c_S%c_S%c_E", *last, *last, *last);
    }
    assert_gives(demangle_append, text_string(&mangled), "f");
    /* A pack expansion searches the same before it prints anything. */
    text_clear(&mangled);
    text_append(&mangled, "_Z1fDp1BI1AIiE");
    for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++) {
        text_format(&mangled, "S0_IS%c_S%c_S%c_E", *last, *last, *last);
    }
    text_append(&mangled, "E");
    assert_gives(demangle_append, text_string(&mangled), "f");
    assert_gives(demangle_append, "_Z1fi", "f(int)");
    text_free(&mangled);
    text_free(&whole);
}

TEST(short_names) {
    static const char *const cases[][2] = {
        {"_Z5saxpyifPfS_", "saxpy"},
        {"void lib::(anonymous namespace)::scan<4, float>(int (*)(int))", "scan"},
        {"void lib::each<4, lib::Add<float>, lib::Array<char*, 3> >(int, lib::Other)", "each<Add>"},
        {"void each<lib::copy(lib::Iterator&)::{lambda()#1}, lib::copy, B, C>()", "each<copy, B>"},
        {"gemm_128x64_nn", "gemm_128x64_nn"},
        {"Memcpy DtoD (Device -> Device)", "Memcpy DtoD (Device -> Device)"},
        {"fused.add-1", "fused.add-1"},
        {"open<<(", "open"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_gives(demangle_append_short, cases[i][0], cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_names),
        cmocka_unit_test(a_name_that_the_library_cannot_read_gives_its_beginning),
        cmocka_unit_test(many_back_references_are_read_unless_they_explode),
        cmocka_unit_test(short_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
