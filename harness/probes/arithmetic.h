/* Library calls on small arrays of floats, which are converted on their way to the GPU and back. */
#ifndef KGATE_PROBES_ARITHMETIC_H
#define KGATE_PROBES_ARITHMETIC_H

#include "probes/probe.h"

/* The addresses in `args` are the host's, of floats. Strides must be given. */
status probe_multiply(probe *p, kg_gemm_args args, failure *why);
status probe_convolve(probe *p, kg_conv_args args, failure *why);

const char *dtype_title(kg_dtype dtype);
/* A fact_receiver that prints. */
void probe_note_fact(void *unused, const char *key, const char *value);

#endif
