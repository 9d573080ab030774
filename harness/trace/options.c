#include "trace/options.h"

#include "result/spelling.h"

/* A range's name may hold colons, so the number follows the last. */
status skip_parse(const char *typed, range_skip *skip, failure *why) {
    const char *colon = strrchr(typed, ':');
    if (!colon || colon == typed || !string_to_integer(colon + 1, &skip->instances) ||
        skip->instances < 0) {
        return FAIL(why, STATUS_BAD_INPUT, "--skip needs RANGE:N, such as ProfilerStep:2, not '%s'",
                    typed);
    }
    text_append_bytes(&skip->range, typed, (size_t)(colon - typed));
    return skip->range.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

status tally_check_options(const tally_options *options, failure *why) {
    for (size_t i = 0; i < options->skips.count; i++) {
        range_skip skip = {0};
        status parsed = skip_parse(options->skips.items[i], &skip, why);
        text_free(&skip.range);
        TRY(parsed);
    }
    for (size_t i = 0; i < options->folds.count; i++) {
        const char *fold = options->folds.items[i];
        const char *equals = strchr(fold, '=');
        if (!equals || equals == fold || equals[1] == '\0') {
            return FAIL(why, STATUS_BAD_INPUT,
                        "--fold needs NAME=PATTERN, such as 'decode=step_*', not '%s'", fold);
        }
    }
    return STATUS_OK;
}

static void append_option(text *to, const char *option, const string_array *values) {
    for (size_t i = 0; i < values->count; i++) {
        text_format(to, "%s ", i == 0 ? option : "");
        text_append_shell_word(to, values->items[i]);
    }
}

const char *tally_options_spelled(const tally_options *options, pool *strings) {
    text typed = {0};
    text_append(&typed, options->same_thread ? "--threads same" : "");
    append_option(&typed, " --skip", &options->skips);
    append_option(&typed, " --fold", &options->folds);
    append_option(&typed, " --ignore", &options->ignores);
    const char *spelled = counting_canonical(text_string(&typed), strings);
    strings->exhausted |= typed.exhausted;
    text_free(&typed);
    return spelled;
}
