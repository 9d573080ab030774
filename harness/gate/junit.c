#include "base/names.h"
#include "base/timestamp.h"
#include "gate/formats.h"

static void append_escaped(text *xml, const char *string) {
    text clean = {0};
    text_append_printable(&clean, string);
    for (const char *at = text_string(&clean); *at; at++) {
        if (string_starts_with(at, "\xef\xbf\xbe") || string_starts_with(at, "\xef\xbf\xbf")) {
            /* XML has no way to write U+FFFE and U+FFFF. */
            text_append(xml, "\xef\xbf\xbd");
            at += 2;
        } else if (strchr("&<>\"", *at)) {
            text_format(xml, "&#%d;", *at);
        } else {
            text_append_bytes(xml, at, 1);
        }
    }
    xml->exhausted |= clean.exhausted;
    text_free(&clean);
}

static void append_attribute(text *xml, const char *name, const char *value) {
    text_format(xml, " %s=\"", name);
    append_escaped(xml, value);
    text_append(xml, "\"");
}

/* CI systems merge test cases of one name, so a name that was used gets a number. Frees `name`. */
static void open_case(text *xml, name_table *used, const char *classname, text *name) {
    text key = {0};
    size_t repeat = 0;
    do {
        text_clear(&key);
        text_format(&key, "%s\n%s\n%zu", classname, text_string(name), ++repeat);
    } while (names_find(used, text_string(&key), key.length) != NO_NAME && !key.exhausted);
    xml->exhausted |= names_intern(used, text_string(&key), key.length) == NO_NAME;
    if (repeat > 1) {
        text_format(name, " (%zu)", repeat);
    }
    text_append(xml, "    <testcase");
    append_attribute(xml, "classname", classname);
    append_attribute(xml, "name", text_string(name));
    text_append(xml, " time=\"0\">\n");
    text_free(&key);
    text_free(name);
}

static void append_detail(text *xml, const char *label, const char *value) {
    if (value && *value) {
        text_format(xml, "\n%s: ", label);
        append_escaped(xml, value);
    }
}

static void append_details(text *xml, const gate_check *check) {
    append_escaped(xml, check->message);
    text line = {0};
    for (size_t i = 0; check->state != CHECK_PASS && i < CHECK_DETAILS; i++) {
        const char *label = gate_append_detail(check, i, &line);
        append_detail(xml, label, text_string(&line));
        text_clear(&line);
    }
    if (check->file) {
        text_format(&line, "%s:%d", check->file, check->line);
    }
    append_detail(xml, "rule", text_string(&line));
    append_detail(xml, "to accept", check->accept);
    text_free(&line);
}

static void append_check(text *xml, name_table *used, const gate_check *check) {
    static const char *const elements[] = {"failure", "error", "system-out", "system-out"};
    text name = {0};
    text_format(&name, "%s%s%s%s%s", check_kind_name(check), check->metric ? " " : "",
                check->metric ? check->metric : "", check->kernel ? " of " : "",
                check->kernel ? check->kernel : "");
    open_case(xml, used, check->title, &name);
    text_format(xml, "      <%s", elements[check->state]);
    if (check->state == CHECK_FAIL || check->state == CHECK_UNKNOWN) {
        append_attribute(xml, "message", check->message);
        append_attribute(xml, "type", check_kind_name(check));
    }
    text_append(xml, check->state == CHECK_WARN ? ">warning: " : ">");
    append_details(xml, check);
    text_format(xml, "</%s>\n    </testcase>\n", elements[check->state]);
}

static void append_counts(text *xml, const gate_outcome *outcome) {
    text_format(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"0\"",
                outcome->checks.count + outcome->unapplied.count, outcome->counts[CHECK_FAIL],
                outcome->counts[CHECK_UNKNOWN], outcome->unapplied.count);
}

static void append_properties(text *xml, const run_record *run) {
    const key_value properties[] = {
        {"uuid", run->uuid},   {"commit", run->commit},      {"branch", run->branch},
        {"group", run->group}, {"device", run->device_kind}, {"device_name", run->device_name},
        {"size", run->size},
    };
    text_append(xml, "    <properties>\n");
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (properties[i].value) {
            text_format(xml, "      <property name=\"%s\"", properties[i].key);
            append_attribute(xml, "value", properties[i].value);
            text_append(xml, "/>\n");
        }
    }
    text_append(xml, "    </properties>\n");
}

void gate_append_junit(const gate_outcome *outcome, const run_record *run, text *xml) {
    text_append(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kgate\"");
    append_counts(xml, outcome);
    text_append(xml, ">\n  <testsuite name=\"kgate\"");
    append_counts(xml, outcome);
    /* JUnit's schema allows no time zone. */
    text_format(xml, " timestamp=\"%.19s\"", timestamp_iso(run->created_ms).string);
    text_append(xml, ">\n");
    append_properties(xml, run);
    name_table used = {0};
    for (size_t i = 0; i < outcome->checks.count; i++) {
        append_check(xml, &used, &outcome->checks.items[i]);
    }
    for (size_t i = 0; i < outcome->unapplied.count; i++) {
        text name = {0};
        text_append(&name, "not applicable");
        open_case(xml, &used, outcome->unapplied.items[i].match, &name);
        text_append(xml, "      <skipped");
        append_attribute(xml, "message", outcome->unapplied.items[i].why);
        text_append(xml, "/>\n    </testcase>\n");
    }
    names_free(&used);
    text_append(xml, "  </testsuite>\n</testsuites>\n");
}
