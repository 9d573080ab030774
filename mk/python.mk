# The Python package, and the file that starts its observer in a recorded program.

PYTHON_FOLDER := $(BUILD)/lib/kgate/python
PYTHON_COPIES := $(patsubst harness/python/%,$(PYTHON_FOLDER)/%,\
	$(call sources_in,harness/python,*.py) harness/python/kgate/py.typed)
PRODUCTS += $(PYTHON_COPIES)

$(PYTHON_COPIES): $(PYTHON_FOLDER)/%: harness/python/%
	@mkdir -p $(@D)
	$(Q)cp $< $@

# What kgate.count() loads. It shares a process with other copies of its libraries, so it exports
# one function. Python cannot load a sanitized build of it.
BLOCK_COUNTER := $(BUILD)/lib/kgate/libkgate-count.so
PRODUCTS += $(BLOCK_COUNTER)

$(BLOCK_COUNTER): $(call objects_of,harness/count/library/block.c) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) -shared -Wl,--version-script=harness/count/library/exports.map,--gc-sections $^ \
		-Wl,--as-needed $(LIBRARIES) -o $@
