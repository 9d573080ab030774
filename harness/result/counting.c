#include "result/counting.h"

const char *const counting_settings[] = {"threads", "skip", "fold", "ignore", NULL};

const char *counting_options(const key_values *settings, const char *subject, pool *strings) {
    text options = {0};
    for (const char *const *key = counting_settings; settings->count > 0 && *key; key++) {
        const char *own_key = pool_format(strings, "%s/%s", subject, *key);
        const char *value = own_key ? key_values_find(settings, own_key) : NULL;
        value = value ? value : key_values_find(settings, *key);
        if (value) {
            text_append(&options, options.length > 0 ? " --" : "--");
            text_format(&options, "%s ", *key);
            text_append_utf8(&options, value);
        }
    }
    const char *copy = options.length > 0 ? pool_copy(strings, text_string(&options)) : NULL;
    strings->exhausted |= options.exhausted;
    text_free(&options);
    return copy ? copy : "";
}

const char *counting_options_shown(const char *options) {
    return options && *options ? options : "no options";
}
