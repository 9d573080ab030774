#include "trace/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/files.h"

status scratch_open(int *file, failure *why) {
    file_path folder;
    file_path path;
    *file = -1;
    TRY(folder_create_temporary(&folder, why));
    status outcome = path_format(&path, why, "%s/scratch", folder.string);
    if (outcome == STATUS_OK) {
        *file = open(path.string, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (*file < 0) {
            outcome =
                FAIL(why, STATUS_UNAVAILABLE, "cannot create %s: %s", path.string, strerror(errno));
        }
    }
    folder_discard(folder.string);
    return outcome;
}
