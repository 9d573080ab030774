/* Talking to a person. Results go to standard output, and everything else to standard error.
 * Whatever passes through here is made printable, so a name from a trace cannot drive a terminal.
 */
#ifndef KGATE_CLI_TERMINAL_H
#define KGATE_CLI_TERMINAL_H

#include "base/json.h"
#include "base/status.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_WARNING, TONE_FAINT, TONE_STRONG } text_tone;

/* Part of a line of standard output. Coloured only on a terminal, and never under NO_COLOR. */
void terminal_print(text_tone tone, const char *format, ...) KG_PRINTF(2, 3);
/* The same, and ends the line. */
void terminal_line(text_tone tone, const char *format, ...) KG_PRINTF(2, 3);
/* Prints and releases `value`. */
status terminal_json(json_t *value, failure *why);
/* Columns of standard output: $COLUMNS or the terminal's; 0 for a file or a pipe. */
size_t terminal_width(void);

/* One line of standard error: "kgate: ..." and "kgate: warning: ...". */
void terminal_note(const char *format, ...) KG_PRINTF(1, 2);
void terminal_warning(const char *format, ...) KG_PRINTF(1, 2);
/* A line that the next output replaces. Nothing unless standard error is a terminal. */
void terminal_progress(const char *format, ...) KG_PRINTF(1, 2);
void terminal_progress_end(void);

#endif
