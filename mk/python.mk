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

# Suites that are written in Python are installed beside the package, and found by name.
PYTHON_SUITES := $(patsubst suites/%/suite.py,%,$(wildcard suites/*/suite.py))
PRODUCTS += $(PYTHON_SUITES:%=$(BUILD)/lib/kgate/suites/%.py)
$(call remember,$(BUILD)/generated/python_suites.inc,$(foreach name,$(PYTHON_SUITES),ENTRY("$(name)")))

$(BUILD)/lib/kgate/suites/%.py: suites/%/suite.py
	$(Q)install -D -m 644 $< $@
