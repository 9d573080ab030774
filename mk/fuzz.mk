# `make fuzz` runs libFuzzer on each reader, under ASan and UBSan. It needs clang and its runtime
# (libclang-rt-dev). What it finds, and each reader's corpus, stay in $(FUZZ_BUILD).

FUZZ_SECONDS ?= 300
FUZZ_READERS ?= trace results spool tensors csv rules
FUZZ_BUILD := $(BUILD)/fuzz

FUZZED_SOURCES := tests/fuzz/readers.c harness/count/count.c \
	harness/measure/safetensors.c harness/measure/tensor.c \
	$(call sources_in,$(addprefix harness/,base compare csv diagnose gate/rules import result stats trace),*.c) \
	$(wildcard $(patsubst %,harness/collect/%.c,spool_* nested_calls device_index load))

$(BUILD)/bin/fuzz-readers: $(call objects_of,$(FUZZED_SOURCES)) | $(COLLECTOR)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) -fsanitize=fuzzer -Wl,--gc-sections $^ $(LIBRARIES) -o $@

.PHONY: fuzz fuzz-program $(FUZZ_READERS:%=fuzz-%)
fuzz: $(FUZZ_READERS:%=fuzz-%)

fuzz-program:
	@$(MAKE) $(IN_PARALLEL) BUILD=$(FUZZ_BUILD) CC=clang CUDA=0 CFLAGS='-O1 -g -ffunction-sections' \
		SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_BUILD)/bin/fuzz-readers

fuzz-tensors: SEEDS := tests/goldens/pos-embed tests/goldens/mask-index
fuzz-trace: SEEDS := tests/traces
$(FUZZ_READERS:%=fuzz-%): fuzz-%: fuzz-program
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	KGATE_FUZZ=$* KGATE_FUZZ_CORPUS=$(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/bin/fuzz-readers \
		-max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=20 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) $(SEEDS)
