#include "reports/page/output.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/names.h"

enum { LONGEST_STEM = 60, LARGEST_FILE_BYTES = 1 << 30 };

/* FNV-1a. The names of earlier reports' files depend on it, so it must not change. */
static uint64_t content_hash(const text *content) {
    uint64_t hash = 0xcbf29ce484222325ULL;
    for (size_t i = 0; i < content->length; i++) {
        hash = (hash ^ (unsigned char)content->bytes[i]) * 0x100000001b3ULL;
    }
    return hash;
}

static picture_name name_with_hash(const char *stem, const text *png) {
    picture_name name;
    snprintf(name.string, sizeof name.string, "%.*s-%012" PRIx64 ".png", LONGEST_STEM, stem,
             content_hash(png) >> 16);
    return name;
}

picture_name output_picture_name(const plot *picture) {
    char stem[LONGEST_STEM + 2] = "";
    size_t length = 0;
    bool gap = false;
    for (const char *at = picture->title; *at && length < LONGEST_STEM; at++) {
        bool plain = isascii(*at) && isalnum(*at);
        if (plain && gap && length > 0) {
            stem[length++] = '-';
        }
        if (plain) {
            stem[length++] = (char)tolower(*at);
        }
        gap = !plain;
    }
    return name_with_hash(length > 0 ? stem : "plot", &picture->png);
}

/* Leaves `page` empty when there is no file to replace. */
static status read_old_page(const char *path, text *page, failure *why) {
    struct stat found;
    if (stat(path, &found) != 0) {
        return STATUS_OK;
    }
    if (S_ISDIR(found.st_mode)) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: it is a folder", path);
    }
    if (!S_ISREG(found.st_mode) || found.st_size == 0) {
        return STATUS_OK;
    }
    TRY(file_read(path, LARGEST_FILE_BYTES, page, why));
    if (!strstr(text_string(page), OUTPUT_SIGNATURE)) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is not a kgate report, so it stays as it is; choose another --out", path);
    }
    return STATUS_OK;
}

status output_may_replace(const char *page_path, failure *why) {
    text page = {0};
    status outcome = read_old_page(page_path, &page, why);
    text_free(&page);
    return outcome;
}

static bool holds_what_its_name_says(const char *path) {
    struct stat found;
    text content = {0};
    failure ignored;
    bool holds = lstat(path, &found) == 0 && S_ISREG(found.st_mode) &&
                 file_read(path, LARGEST_FILE_BYTES, &content, &ignored) == STATUS_OK &&
                 string_ends_with(path, name_with_hash("", &content).string);
    text_free(&content);
    return holds;
}

static void remove_old_pictures(const char *folder, const text *old_page, const name_table *kept) {
    const char *at = text_string(old_page);
    while ((at = strstr(at, OUTPUT_PICTURE_PREFIX))) {
        at += strlen(OUTPUT_PICTURE_PREFIX);
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789-.");
        file_path path;
        failure ignored;
        if (at[length] == '"' && length < sizeof(picture_name) &&
            names_find(kept, at, length) == NO_NAME &&
            path_format(&path, &ignored, "%s/%.*s", folder, (int)length, at) == STATUS_OK &&
            holds_what_its_name_says(path.string)) {
            unlink(path.string);
        }
    }
}

typedef struct {
    const char *folder;
    name_table shown; /* file names of the new page's pictures */
    name_table added; /* paths of those that were not there before */
} replacement;

static status write_picture(replacement *job, const plot *picture, failure *why) {
    picture_name name = output_picture_name(picture);
    file_path path;
    struct stat found;
    TRY(interrupt_check(why));
    TRY(path_format(&path, why, "%s/%s", job->folder, name.string));
    if (names_intern(&job->shown, name.string, strlen(name.string)) == NO_NAME) {
        return FAIL_MEMORY(why);
    }
    if (lstat(path.string, &found) == 0) {
        return holds_what_its_name_says(path.string)
                   ? STATUS_OK
                   : FAIL(why, STATUS_BAD_INPUT,
                          "%s was changed after kgate wrote it; move it or choose another --out",
                          path.string);
    }
    if (names_intern(&job->added, path.string, strlen(path.string)) == NO_NAME) {
        return FAIL_MEMORY(why);
    }
    return file_write(path.string, picture->png.bytes, picture->png.length, why);
}

static status replace(const char *folder, const char *page_path, const text *page,
                      const plot *pictures, size_t count, failure *why) {
    replacement job = {.folder = folder};
    text old_page = {0};
    status outcome = read_old_page(page_path, &old_page, why);
    for (size_t i = 0; outcome == STATUS_OK && i < count; i++) {
        outcome = write_picture(&job, &pictures[i], why);
    }
    if (outcome == STATUS_OK) {
        outcome = file_write(page_path, page->bytes, page->length, why);
    }
    if (outcome == STATUS_OK) {
        remove_old_pictures(folder, &old_page, &job.shown);
    }
    for (name_id id = 1; outcome != STATUS_OK && id < names_limit(&job.added); id++) {
        unlink(names_string(&job.added, id));
    }
    names_free(&job.shown);
    names_free(&job.added);
    text_free(&old_page);
    return outcome;
}

status output_write(const char *page_path, const text *page, const plot *pictures, size_t count,
                    failure *why) {
    const char *slash = strrchr(page_path, '/');
    file_path folder;
    TRY(path_format(&folder, why, "%.*s.", slash ? (int)(slash - page_path) + 1 : 0, page_path));
    TRY(folder_create_parent(page_path, why));
    /* Two reports into one folder take turns, where the file system has locks. */
    int lock = open(folder.string, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0) {
        flock(lock, LOCK_EX);
    }
    status outcome = replace(folder.string, page_path, page, pictures, count, why);
    if (lock >= 0) {
        close(lock);
    }
    return outcome;
}
