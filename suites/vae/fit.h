/* Whether a described model suits the device, judged before anything large is allocated. */
#ifndef KGATE_SUITES_VAE_FIT_H
#define KGATE_SUITES_VAE_FIT_H

#include "model.h"

/* After a skip, the model describes the smaller case that was proposed. */
void vae_skip_unless_it_fits(kg_case *c, vae_model *model);
/* False where plain float64 loops would take too long. */
bool vae_suits_float64(const vae_cost *cost);

#endif
