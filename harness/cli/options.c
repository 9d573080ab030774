/* Parsing a command's options and operands. */
#include <inttypes.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"

const cli_option cli_common_options[] = {
    {"db", "FILE", "the store (default: $KGATE_DB, else kgate.db)", false},
    {"json", NULL, "print the result as JSON", false},
    {"help", NULL, "show this help", false},
    {0},
};

static const cli_option *find_option(const cli_command *command, const char *name,
                                     bool (*matches)(const char *, const char *)) {
    for (size_t group = 0; group <= CLI_OPTION_GROUPS; group++) {
        const cli_option *option =
            group < CLI_OPTION_GROUPS ? command->options[group] : cli_common_options;
        for (; option && option->name; option++) {
            if (matches(name, option->name)) {
                return option;
            }
        }
    }
    return NULL;
}

static status identify(const cli_command *command, const char *word, const cli_option **option,
                       failure *why) {
    char name[64] = {0};
    const char *start = string_equal(word, "-h") ? "help" : word + strspn(word, "-");
    size_t length = strcspn(start, "=");
    memcpy(name, start, length < sizeof name ? length : sizeof name - 1);
    bool well_formed = start == word + 2 || string_equal(word, "-h");
    *option = well_formed ? find_option(command, name, string_equal) : NULL;
    if (*option) {
        return STATUS_OK;
    }
    const cli_option *near = find_option(command, name, string_resembles);
    if (near) {
        return FAIL(why, STATUS_BAD_INPUT, "%s has no option %s; did you mean --%s?", command->name,
                    word, near->name);
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s has no option %s; see kgate %s --help", command->name,
                word, command->name);
}

/* Takes the option at words[*at], and its value. */
static status take_option(const cli_command *command, char **words, int *at, cli_args *args,
                          failure *why) {
    cli_given given = {0};
    TRY(identify(command, words[*at], &given.option, why));
    const cli_option *option = given.option;
    const char *equals = strchr(words[*at], '=');
    if (!option->value && equals) {
        return FAIL(why, STATUS_BAD_INPUT, "--%s takes no value", option->name);
    }
    if (option->value) {
        const char *next = words[*at + 1];
        if (equals) {
            given.value = equals + 1;
        } else if (next && !string_starts_with(next, "--")) {
            given.value = words[++*at];
        }
        if (!given.value || *given.value == '\0') {
            return FAIL(why, STATUS_BAD_INPUT, "--%s needs a value: %s", option->name,
                        option->value);
        }
        const char *earlier = cli_value(args, option->name);
        if (earlier && !option->repeats && !string_equal(earlier, given.value)) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s is given twice, as '%s' and as '%s'",
                        option->name, earlier, given.value);
        }
    }
    return ARRAY_APPEND(&args->options, given) ? STATUS_OK : FAIL_MEMORY(why);
}

static status check_operands(const cli_command *command, const cli_args *args, failure *why) {
    if (args->operands.count < (size_t)command->fewest_operands) {
        return FAIL(why, STATUS_BAD_INPUT, "too few operands; usage: kgate %s %s", command->name,
                    command->operands);
    }
    if (command->most_operands != CLI_ANY_NUMBER &&
        args->operands.count > (size_t)command->most_operands) {
        return FAIL(why, STATUS_BAD_INPUT, "unexpected operand '%s'; usage: kgate %s %s",
                    args->operands.items[command->most_operands], command->name, command->operands);
    }
    return STATUS_OK;
}

static status check_outputs(const cli_args *args, failure *why) {
    for (size_t i = 0; i < args->options.count; i++) {
        const cli_given *given = &args->options.items[i];
        if (given->option->output && paths_name_one_file(given->value, cli_store_path(args))) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s %s would replace the store",
                        given->option->name, given->value);
        }
    }
    return STATUS_OK;
}

status cli_parse(const cli_command *command, int count, char **words, cli_args *args,
                 failure *why) {
    *args = (cli_args){0};
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        const char *word = words[at];
        if (!options_ended && string_equal(word, "--")) {
            options_ended = true;
            if (command->takes_program) {
                args->program = at + 1 < count ? (const char *const *)&words[at + 1] : NULL;
                break;
            }
        } else if (!options_ended && word[0] == '-' && word[1] != '\0') {
            TRY(take_option(command, words, &at, args, why));
        } else if (!ARRAY_APPEND(&args->operands, word)) {
            return FAIL_MEMORY(why);
        }
    }
    TRY(check_outputs(args, why));
    return cli_flag(args, "help") ? STATUS_OK : check_operands(command, args, why);
}

void cli_args_free(cli_args *args) {
    ARRAY_FREE(&args->options);
    ARRAY_FREE(&args->operands);
    for (size_t i = 0; i < args->loaded.count; i++) {
        run_free(args->loaded.items[i]);
        free(args->loaded.items[i]);
    }
    ARRAY_FREE(&args->loaded);
    store_close(args->store);
}

static const cli_given *find_given(const cli_args *args, const char *name, size_t index) {
    for (size_t i = 0; i < args->options.count; i++) {
        if (string_equal(args->options.items[i].option->name, name) && index-- == 0) {
            return &args->options.items[i];
        }
    }
    return NULL;
}

bool cli_flag(const cli_args *args, const char *name) {
    return find_given(args, name, 0) != NULL;
}

const char *cli_value_at(const cli_args *args, const char *name, size_t index) {
    const cli_given *given = find_given(args, name, index);
    return given ? given->value : NULL;
}

const char *cli_value(const cli_args *args, const char *name) {
    return cli_value_at(args, name, 0);
}

status cli_values(const cli_args *args, const char *name, string_array *values, failure *why) {
    for (size_t i = 0; cli_value_at(args, name, i); i++) {
        if (!ARRAY_APPEND(values, cli_value_at(args, name, i))) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

status cli_integer(const cli_args *args, const char *name, int64_t min, int64_t max, int64_t *value,
                   failure *why) {
    const char *given = cli_value(args, name);
    if (given && (!string_to_integer(given, value) || *value < min || *value > max)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name,
                    min, max, given);
    }
    return STATUS_OK;
}

status cli_seconds(const cli_args *args, const char *name, double *value, failure *why) {
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    /* Keeps any deadline within 64 bits of nanoseconds. */
    const double longest = 1e9;
    const char *given = cli_value(args, name);
    if (!given) {
        return STATUS_OK;
    }
    char *suffix = NULL;
    double number = strtod(given, &suffix);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double seconds = number * units[i].seconds;
        if (string_equal(suffix, units[i].suffix) && seconds > 0 && seconds <= longest) {
            *value = seconds;
            return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "--%s must be a time such as 90, 500ms or 5m, not '%s'",
                name, given);
}

const char *cli_operand(const cli_args *args, size_t index, const char *otherwise) {
    return index < args->operands.count ? args->operands.items[index] : otherwise;
}

const char *cli_store_path(const cli_args *args) {
    const char *path = cli_value(args, "db");
    path = path ? path : getenv("KGATE_DB");
    return path && *path ? path : "kgate.db";
}

status cli_open_store(cli_args *args, store_mode mode, failure *why) {
    return args->store ? STATUS_OK : store_open(cli_store_path(args), mode, &args->store, why);
}

status cli_load(cli_args *args, const char *reference, const run_record *like, run_record **run,
                failure *why) {
    TRY(cli_open_store(args, STORE_READ, why));
    *run = calloc(1, sizeof **run);
    if (!*run || !ARRAY_APPEND(&args->loaded, *run)) {
        free(*run);
        return FAIL_MEMORY(why);
    }
    return store_load(args->store, reference, like, *run, why);
}
