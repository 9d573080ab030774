#include "import/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "import/bounds.h"

/* Small enough to stay in the processor's cache between the read and the scan. */
enum { WINDOW_BYTES = 256 * 1024, GZIP_ONLY = 16 + MAX_WBITS };

struct input_gzip {
    z_stream stream;
    bool between_members;
    uint64_t packed_bytes, unpacked_bytes;
    unsigned char packed[WINDOW_BYTES];
};

/* Gives fewer than `wanted` only at the end of the file. */
static status read_bytes(int file, void *bytes, size_t wanted, size_t *got, failure *why) {
    for (*got = 0; *got < wanted;) {
        TRY(interrupt_check(why));
        ssize_t length = read(file, (char *)bytes + *got, wanted - *got);
        if (length == 0) {
            break;
        }
        if (length < 0 && errno != EINTR) {
            return FAIL(why, STATUS_BAD_INPUT, "cannot read it: %s", strerror(errno));
        }
        *got += length > 0 ? (size_t)length : 0;
    }
    return STATUS_OK;
}

/* Sets `ended` when there is no more to unpack. */
static status inflate_step(import_input *input, failure *why) {
    struct input_gzip *gzip = input->gzip;
    z_stream *stream = &gzip->stream;
    if (stream->avail_in == 0) {
        size_t got;
        TRY(read_bytes(input->file, gzip->packed, sizeof gzip->packed, &got, why));
        stream->next_in = gzip->packed;
        stream->avail_in = (uInt)got;
    }
    /* Archivers pad with zeros. */
    for (; gzip->between_members && stream->avail_in > 0 && *stream->next_in == 0;
         stream->avail_in--) {
        stream->next_in++;
    }
    if (gzip->between_members && stream->avail_in == 0) {
        input->ended = stream->next_in == gzip->packed;
        return STATUS_OK;
    }
    uInt packed_before = stream->avail_in;
    int outcome = inflate(stream, Z_NO_FLUSH);
    gzip->packed_bytes += packed_before - stream->avail_in;
    gzip->between_members = outcome == Z_STREAM_END;
    if (outcome == Z_STREAM_END) {
        inflateReset(stream);
    } else if (outcome == Z_MEM_ERROR) {
        return FAIL_MEMORY(why);
    } else if (outcome != Z_OK) {
        input->damage = outcome == Z_BUF_ERROR ? "is cut off" : "has damaged gzip data";
        input->ended = true;
    }
    return STATUS_OK;
}

static status inflate_bytes(import_input *input, char *bytes, size_t wanted, size_t *got,
                            failure *why) {
    struct input_gzip *gzip = input->gzip;
    gzip->stream.next_out = (unsigned char *)bytes;
    gzip->stream.avail_out = (uInt)wanted;
    while (gzip->stream.avail_out > 0 && !input->ended) {
        TRY(inflate_step(input, why));
    }
    *got = wanted - gzip->stream.avail_out;
    gzip->unpacked_bytes += *got;
    if (gzip->unpacked_bytes > FREE_EXPANSION_BYTES &&
        gzip->unpacked_bytes / MOST_EXPANSION > gzip->packed_bytes) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "its gzip data expands more than %d times; if it is a trace, unpack it first",
                    MOST_EXPANSION);
    }
    return STATUS_OK;
}

status input_extend(import_input *input, failure *why) {
    size_t kept = input_unread(input);
    if (input->ended) {
        return STATUS_OK;
    }
    if (kept >= MOST_VALUE_BYTES) {
        return FAIL(why, STATUS_BAD_INPUT, "it has a value of more than %d MiB",
                    MOST_VALUE_BYTES >> 20);
    }
    memmove(input->buffer, input->at, kept);
    input->at = input->buffer;
    input->end = input->buffer + kept;
    if (kept > input->capacity / 2 && input->capacity < MOST_VALUE_BYTES) {
        char *larger = realloc(input->buffer, input->capacity * 2 + INPUT_PADDING);
        if (!larger) {
            return FAIL_MEMORY(why);
        }
        input->at = input->buffer = larger;
        input->capacity *= 2;
    }
    size_t wanted = input->capacity - kept;
    size_t got = 0;
    status outcome = input->gzip ? inflate_bytes(input, input->buffer + kept, wanted, &got, why)
                                 : read_bytes(input->file, input->buffer + kept, wanted, &got, why);
    input->ended |= got < wanted;
    input->end = input->buffer + kept + got;
    memset(input->buffer + kept + got, 0, INPUT_PADDING);
    return outcome;
}

/* What was read so far turns out to be packed. */
static status start_gzip(import_input *input, failure *why) {
    struct input_gzip *gzip = calloc(1, sizeof *gzip);
    if (!gzip || inflateInit2(&gzip->stream, GZIP_ONLY) != Z_OK) {
        free(gzip);
        return FAIL_MEMORY(why);
    }
    memcpy(gzip->packed, input->at, input_unread(input));
    gzip->stream.next_in = gzip->packed;
    gzip->stream.avail_in = (uInt)input_unread(input);
    input->gzip = gzip;
    input->at = input->end;
    input->ended = false;
    input->path = NULL;
    return input_extend(input, why);
}

status input_open(const char *path, import_input *input, failure *why) {
    bool standard = string_equal(path, "-");
    *input = (import_input){.file = -1, .capacity = WINDOW_BYTES};
    if (standard && isatty(STDIN_FILENO)) {
        return FAIL(why, STATUS_BAD_INPUT, "it is a terminal; pipe a trace in, or name a file");
    }
    input->file =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat found;
    if (input->file < 0 || fstat(input->file, &found) != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot read it: %s", strerror(errno));
    }
    input->path = !standard && S_ISREG(found.st_mode) && found.st_nlink > 0 ? path : NULL;
    input->at = input->end = input->buffer = malloc(input->capacity + INPUT_PADDING);
    if (!input->buffer) {
        return FAIL_MEMORY(why);
    }
    TRY(input_extend(input, why));
    if (string_starts_with(input->at, "\x1f\x8b")) {
        TRY(start_gzip(input, why));
    }
    if (string_starts_with(input->at, "\xef\xbb\xbf")) {
        input->at += strlen("\xef\xbb\xbf");
    }
    return STATUS_OK;
}

void input_close(import_input *input) {
    if (input->gzip) {
        inflateEnd(&input->gzip->stream);
    }
    if (input->file >= 0) {
        close(input->file);
    }
    free(input->gzip);
    free(input->buffer);
    *input = (import_input){.file = -1};
}
