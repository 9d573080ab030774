#include "decoder.h"
#include "vae_pointwise.h"
#include "vae_resample.h"

vae_tensor decoder_upsample(kg_case *c, vae_tensor t) {
    vae_tensor out = t;
    out.height *= 2;
    out.width *= 2;
    out = vae_new(c, out);
    bool first = t.layout == KG_CHANNELS_FIRST;
    vae_extent extent = first ? vae_extent_of(out, out.width) : vae_extent_of(t, t.channels);
    (first ? vae_upsample_channels_first : vae_upsample_channels_last)(
        c, vae_grid(extent), (vae_upsample_args){extent, out.data, t.data});
    return out;
}

vae_shortcut_args decoder_shortcut_args(const vae_level *level, vae_tensor t, const void *bias,
                                        vae_tensor level_input) {
    return (vae_shortcut_args){
        .extent = vae_extent_of(t, t.layout == KG_CHANNELS_FIRST ? t.width : t.channels),
        .out = t.data,
        .bias = bias,
        .x = level_input.data,
        .x_channels = (uint32_t)level_input.channels,
        .time_factor = (uint32_t)level->time_factor,
        .space_factor = 2,
        .group = divisor_of(level->group),
    };
}

void decoder_add_shortcut(kg_case *c, const vae_level *level, vae_tensor t, const void *bias,
                          vae_tensor level_input) {
    vae_shortcut_args args = decoder_shortcut_args(level, t, bias, level_input);
    (t.layout == KG_CHANNELS_FIRST
         ? vae_duplicate_add_channels_first
         : vae_duplicate_add_channels_last)(c, vae_grid(args.extent), args);
}

void decoder_clamp(kg_case *c, vae_tensor t, const void *bias) {
    vae_extent extent = vae_extent_of(t, vae_image_elements(t));
    vae_clamp(c, vae_grid(extent), (vae_pointwise_args){extent, t.data, t.data, bias});
}
