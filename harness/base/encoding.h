/* Text files as editors and spreadsheets save them. */
#ifndef KGATE_BASE_ENCODING_H
#define KGATE_BASE_ENCODING_H

#include "base/status.h"
#include "base/text.h"

/* Appends a file's bytes as valid UTF-8 with LF line ends, no byte order mark and no NUL. Reads
 * UTF-8 and UTF-16, with or without a mark, and takes anything else for Windows-1252. A file that
 * is not text is bad input; the message leaves the file's name to the caller. */
status encoding_decode(const char *bytes, size_t length, text *decoded, failure *why);
/* The UTF-16 that these first bytes look like, or NULL. */
const char *encoding_wide_charset(const char *bytes, size_t length);

#endif
