/* Records a program under the stand-in. */
#ifndef KGATE_DRY_RECORDING_H
#define KGATE_DRY_RECORDING_H

#include "collect/recording.h"
#include "dry/settings.h"

/* As recording_make(), which it is when `dry` is NULL. A dry run in which nothing was asked of a
 * GPU has a fault. */
status dry_recording_make(supervisor *parent, const recording_request *request,
                          const dry_settings *dry, recording *made, failure *why);

#endif
