#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

static bool progress_shown;

static bool is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && !string_equal(getenv("TERM"), "dumb");
}

static size_t width_of(FILE *stream) {
    const char *columns = getenv("COLUMNS");
    int64_t given;
    if (columns && string_to_integer(columns, &given) && given > 0) {
        return (size_t)given;
    }
    struct winsize window;
    return ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

size_t terminal_width(void) {
    return width_of(stdout);
}

static KG_PRINTF(2, 0) void format_printable(text *clean, const char *format, va_list values) {
    char *raw = NULL;
    if (vasprintf(&raw, format, values) >= 0) {
        text_append_printable(clean, raw);
        free(raw);
    }
}

static KG_PRINTF(3, 0) void emit(FILE *stream, text_tone tone, const char *format, va_list values) {
    static const char *const codes[] = {"", "32", "31", "33", "2", "1"};
    const char *no_colour = getenv("NO_COLOR");
    bool coloured = tone != TONE_PLAIN && !(no_colour && *no_colour) && is_terminal(stream);
    text clean = {0};
    format_printable(&clean, format, values);
    if (coloured) {
        fprintf(stream, "\033[%sm%s\033[0m", codes[tone], text_string(&clean));
    } else {
        fputs(text_string(&clean), stream);
    }
    text_free(&clean);
}

void terminal_print(text_tone tone, const char *format, ...) {
    terminal_progress_end();
    va_list values;
    va_start(values, format);
    emit(stdout, tone, format, values);
    va_end(values);
}

void terminal_line(text_tone tone, const char *format, ...) {
    terminal_progress_end();
    va_list values;
    va_start(values, format);
    emit(stdout, tone, format, values);
    va_end(values);
    putchar('\n');
}

status terminal_json(json_t *value, failure *why) {
    terminal_progress_end();
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(value);
    if (!dumped) {
        return FAIL_MEMORY(why);
    }
    puts(dumped);
    free(dumped);
    return STATUS_OK;
}

static KG_PRINTF(2, 0) void note(const char *prefix, const char *format, va_list values) {
    terminal_progress_end();
    fflush(stdout);
    fputs(prefix, stderr);
    emit(stderr, TONE_PLAIN, format, values);
    fputc('\n', stderr);
}

void terminal_note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    note("kgate: ", format, values);
    va_end(values);
}

void terminal_warning(const char *format, ...) {
    va_list values;
    va_start(values, format);
    note("kgate: warning: ", format, values);
    va_end(values);
}

void terminal_progress(const char *format, ...) {
    if (!is_terminal(stderr)) {
        return;
    }
    text clean = {0};
    va_list values;
    va_start(values, format);
    format_printable(&clean, format, values);
    va_end(values);
    /* Wrapping is off while it prints, since a wrapped line could not be replaced. */
    fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", text_string(&clean));
    text_free(&clean);
    progress_shown = true;
}

void terminal_progress_end(void) {
    if (progress_shown) {
        fputs("\r\033[K", stderr);
        progress_shown = false;
    }
}
