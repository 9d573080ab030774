/* A choice is a symbolic link, named for the convolution, whose target is "POSITION INDEX". Making
 * one is a single step that fails if it exists, so processes that race agree without a lock. */
#include "device/cuda/conv_choices.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "device/cuda/context.h"

enum { CHOICE_BYTES = 48 };

static status make_folder(int gpu, size_t cudnn_version, file_path *folder, failure *why) {
    const char *cache = getenv("XDG_CACHE_HOME");
    bool named = cache && cache[0] == '/';
    const char *base = named ? cache : getenv("HOME");
    if (!base || !*base) {
        return FAIL(why, STATUS_UNAVAILABLE, "there is no home folder");
    }
    struct cudaDeviceProp facts;
    TRY(CUDA_CALL(why, cudaGetDeviceProperties, &facts, gpu));
    TRY(path_format(folder, why, "%s%s/kgate/engines/%s, %d SMs, cuDNN %zu", base,
                    named ? "" : "/.cache", facts.name, facts.multiProcessorCount, cudnn_version));
    return folder_create(folder->string, why);
}

void conv_choices_open(int gpu, size_t cudnn_version, file_path *folder) {
    failure unused;
    if (make_folder(gpu, cudnn_version, folder, &unused) != STATUS_OK) {
        folder->string[0] = '\0';
    }
}

bool conv_choices_writable(const file_path *folder) {
    return access(folder->string, W_OK) == 0;
}

static bool choice_path(const file_path *folder, const conv_key *key, file_path *path) {
    char shape[CONV_KEY_TEXT_BYTES];
    conv_key_format(key, shape, sizeof shape);
    failure unused;
    return folder->string[0] &&
           path_format(path, &unused, "%s/%s align=%" PRId64 ",%" PRId64 ",%" PRId64,
                       folder->string, shape, key->alignment[CONV_X], key->alignment[CONV_WEIGHT],
                       key->alignment[CONV_OUT]) == STATUS_OK;
}

bool conv_choice_read(const file_path *folder, const conv_key *key, size_t *position,
                      int64_t *index) {
    file_path path;
    char choice[CHOICE_BYTES] = "";
    if (!choice_path(folder, key, &path) || readlink(path.string, choice, sizeof choice - 1) < 0) {
        return false;
    }
    char *rest = NULL;
    *position = strtoul(choice, &rest, 10);
    *index = strtoll(rest, NULL, 10);
    return true;
}

void conv_choice_write(const file_path *folder, const conv_key *key, const conv_engine *engine) {
    file_path path;
    char choice[CHOICE_BYTES];
    snprintf(choice, sizeof choice, "%zu %" PRId64, engine->position, engine->index);
    if (choice_path(folder, key, &path)) {
        KG_MAYBE_UNUSED int outcome = symlink(choice, path.string);
    }
}
