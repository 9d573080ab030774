/* ONNX Runtime has no observer, so none of its values is computed. */
#ifndef KGATE_DRY_CORE_ONNX_READS_H
#define KGATE_DRY_CORE_ONNX_READS_H

#include <stddef.h>

/* After a download that no observer saw. If ONNX Runtime made it, it is an unknown read. A few
 * words that one of its nodes asks for are a size or a condition, and so also a guess. */
void onnx_note_download(size_t bytes);

#endif
