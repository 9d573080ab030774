#include "diagnose/diagnosis.h"

extern const diagnosis_rule late_compile_rule, data_loader_rule, allocation_in_loop_rule,
    hidden_sync_rule, slow_conv_rule, tiny_copies_rule, repeated_upload_rule, cpu_node_rule,
    pageable_copy_rule, blocking_upload_rule, layout_transposes_rule, unfused_attention_rule,
    copy_kernels_rule, launch_storm_rule, unfused_elementwise_rule, explicit_sync_rule,
    held_up_rule, idle_gap_rule, host_bound_rule, eager_step_rule;

/* The surer and the more particular a cause, the earlier it comes. */
const diagnosis_rule *const diagnosis_rules[] = {
    &late_compile_rule,
    &data_loader_rule,
    &allocation_in_loop_rule,
    &hidden_sync_rule,
    &slow_conv_rule,
    &tiny_copies_rule,
    &repeated_upload_rule,
    &cpu_node_rule,
    &pageable_copy_rule,
    &blocking_upload_rule,
    &layout_transposes_rule,
    &unfused_attention_rule,
    &copy_kernels_rule,
    &unfused_elementwise_rule,
    &launch_storm_rule,
    &explicit_sync_rule,
    &held_up_rule,
    &idle_gap_rule,
    &host_bound_rule,
    &eager_step_rule,
    NULL,
};
