/* Which engine won each convolution's timing, kept in the user's cache folder. The process that
 * times a suite, the one that counts it and every later run thus use the same engine. */
#ifndef KGATE_DEVICE_CUDA_CONV_CHOICES_H
#define KGATE_DEVICE_CUDA_CONV_CHOICES_H

#include "base/files.h"
#include "device/cuda/conv_plan.h"

/* Makes the folder for this kind of GPU and this cuDNN. Its path is empty if there can be none. */
void conv_choices_open(int gpu, size_t cudnn_version, file_path *folder);
bool conv_choices_writable(const file_path *folder);
/* Gives the engine's position in the heuristic's answer, and its index. */
bool conv_choice_read(const file_path *folder, const conv_key *key, size_t *position,
                      int64_t *index);
/* The first choice written stays, so read it back. */
void conv_choice_write(const file_path *folder, const conv_key *key, const conv_engine *engine);

#endif
