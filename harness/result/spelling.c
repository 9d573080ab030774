#include "result/spelling.h"

#include <ctype.h>

#include "base/array.h"

/* A name that matches `pattern` becomes `fixed`, or else each number in it becomes N. Where a zero
 * follows `zeros_from`, those up to the last `zeros_to` stay: a step with no prefill is other work.
 */
static const struct {
    const char *pattern, *fixed, *zeros_from, *zeros_to;
} changing_names[] = {
    {"## Call CompiledFxGraph * ##", .fixed = "## Call CompiledFxGraph KEY ##"}, /* Inductor */
    {"Torch-Compiled Region: *", .fixed = "Torch-Compiled Region"},
    {"execute_*context_*(*)_generation_*", NULL, "context_", "_generation_"}, /* vLLM */
    {"execute_new_*_cached_*", NULL, "new_", "_cached_"},
    {.pattern = "step[* bs=*]"},                            /* SGLang */
    {"[Executor] _forward_step *: *", NULL, ": ", " ctx "}, /* TensorRT-LLM */
};

static const char *last_of(const char *name, const char *part) {
    const char *last = NULL;
    for (const char *at = strstr(name, part); at; at = strstr(at + 1, part)) {
        last = at;
    }
    return last;
}

static void append_without_numbers(const char *name, const char *zeros_from, const char *zeros_to,
                                   text *to) {
    const char *first = zeros_from ? strstr(name, zeros_from) : NULL;
    const char *last = first && first[strlen(zeros_from)] == '0' ? last_of(name, zeros_to) : NULL;
    while (*name) {
        size_t digits = strspn(name, "0123456789");
        bool stays =
            digits == 0 || (digits == 1 && *name == '0' && last && name > first && name < last);
        text_append_bytes(to, stays ? name : "N", 1);
        name += stays ? 1 : digits;
    }
}

static bool append_steady(const char *name, const char *range, text *to) {
    for (size_t i = 0; i < COUNT_OF(changing_names); i++) {
        if (*range != *changing_names[i].pattern || !glob_match(changing_names[i].pattern, range)) {
            continue;
        }
        text_append_bytes(to, name, (size_t)(range - name));
        if (changing_names[i].fixed) {
            text_append(to, changing_names[i].fixed);
        } else {
            append_without_numbers(range, changing_names[i].zeros_from, changing_names[i].zeros_to,
                                   to);
        }
        return true;
    }
    return false;
}

bool range_name_today(const char *name, text *today) {
    /* A result's range follows a prefix, a subject and a variant at most. */
    enum { MOST_LEVELS_BEFORE = 3 };
    text steady = {0};
    const char *range = name;
    bool found = append_steady(name, range, &steady);
    for (int level = 0; !found && level < MOST_LEVELS_BEFORE && strchr(range, '/'); level++) {
        range = strchr(range, '/') + 1;
        found = append_steady(name, range, &steady);
    }
    bool differs = found && !string_equal(name, text_string(&steady));
    if (differs) {
        text_append(today, text_string(&steady));
        today->exhausted |= steady.exhausted;
    }
    text_free(&steady);
    return differs;
}

bool ranges_are_server_steps(const char *a, const char *b) {
    bool both = false;
    for (size_t i = 0; a && b && !both && i < COUNT_OF(changing_names); i++) {
        const char *pattern = changing_names[i].pattern;
        both = !changing_names[i].fixed && *b == *pattern && glob_match(pattern, a) &&
               glob_match(pattern, b);
    }
    return both;
}

bool range_is_decode_step(const char *range) {
    return glob_match("execute_*context_0(*)_generation_N*", range) ||
           glob_match("execute_new_0_cached_N", range) || glob_match("step[DECODE bs=N*]", range) ||
           glob_match("[Executor] _forward_step N: 0 ctx *", range);
}

enum { OPTION_THREADS, OPTION_SKIP, OPTION_FOLD, OPTION_IGNORE, OPTIONS };
static const char *const option_names[OPTIONS] = {"--threads", "--skip", "--fold", "--ignore"};

/* Reads one word as text_append_shell_word() wrote it, and gives what follows. */
static const char *read_word(const char *at, text *word) {
    for (bool quoted = false; *at && (quoted || !isspace((unsigned char)*at)); at++) {
        if (*at == '\'') {
            quoted = !quoted;
            continue;
        }
        at += !quoted && *at == '\\' && at[1];
        text_append_bytes(word, at, 1);
    }
    return at;
}

/* False for text that does not start with an option. */
static bool read_options(const char *at, string_array *values, pool *words) {
    text word = {0};
    string_array *current = NULL;
    bool known = true;
    while (known && *(at += strspn(at, " \t\n\v\f\r"))) {
        text_clear(&word);
        at = read_word(at, &word);
        size_t option = 0;
        while (option < OPTIONS && !string_equal(text_string(&word), option_names[option])) {
            option++;
        }
        if (option < OPTIONS) {
            current = &values[option];
        } else if ((known = current != NULL)) {
            const char *value = pool_copy(words, text_string(&word));
            words->exhausted |= !value || !ARRAY_APPEND(current, value);
        }
    }
    words->exhausted |= word.exhausted;
    text_free(&word);
    return known;
}

static bool patterns_overlap(const char *a, const char *b) {
    if (!strchr(a, '*') || !strchr(b, '*')) {
        return glob_match(a, b) || glob_match(b, a);
    }
    size_t head = strcspn(a, "*") < strcspn(b, "*") ? strcspn(a, "*") : strcspn(b, "*");
    const char *a_tail = strrchr(a, '*') + 1;
    const char *b_tail = strrchr(b, '*') + 1;
    return strncmp(a, b, head) == 0 &&
           (string_ends_with(a_tail, b_tail) || string_ends_with(b_tail, a_tail));
}

/* The first fold that matches a range names it, so two that can match one range keep their order.
 */
static bool folds_commute(const char *a, const char *b) {
    size_t label = strcspn(a, "=");
    if (a[label] == '\0' || !strchr(b, '=')) {
        return false;
    }
    return strncmp(a, b, label + 1) == 0 || !patterns_overlap(a + label + 1, strchr(b, '=') + 1);
}

/* Takes, time after time, the least value that may move to the front. */
static void append_in_order(string_array *values, size_t option, text *to) {
    const char **items = values->items;
    for (size_t done = 0; done < values->count; done++) {
        size_t least = done;
        for (size_t i = done + 1; i < values->count; i++) {
            bool moves = strcmp(items[i], items[least]) < 0;
            for (size_t past = done; moves && option == OPTION_FOLD && past < i; past++) {
                moves = folds_commute(items[past], items[i]);
            }
            least = moves ? i : least;
        }
        const char *value = items[least];
        memmove(&items[done + 1], &items[done], (least - done) * sizeof *items);
        items[done] = value;
        if (done == 0) {
            text_format(to, "%s%s", to->length > 0 ? " " : "", option_names[option]);
        }
        if (done == 0 || !string_equal(value, items[done - 1])) {
            text_append(to, " ");
            text_append_shell_word(to, value);
        }
    }
}

const char *counting_canonical(const char *typed, pool *strings) {
    string_array values[OPTIONS] = {{0}};
    pool words = {0};
    text ordered = {0};
    bool known = read_options(typed ? typed : "", values, &words);
    for (size_t option = 0; option < OPTIONS; option++) {
        append_in_order(&values[option], option, &ordered);
        ARRAY_FREE(&values[option]);
    }
    text valid = {0};
    text_append_utf8(&valid, known ? text_string(&ordered) : typed);
    const char *copy = valid.length > 0 ? pool_copy(strings, text_string(&valid)) : NULL;
    strings->exhausted |= words.exhausted || ordered.exhausted || valid.exhausted;
    pool_free(&words);
    text_free(&ordered);
    text_free(&valid);
    return copy;
}
