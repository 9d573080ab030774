# The Python package, and the file that starts its observer in a recorded program.

PYTHON_FOLDER := $(BUILD)/lib/kgate/python
PYTHON_COPIES := $(patsubst harness/python/%,$(PYTHON_FOLDER)/%,\
	$(call sources_in,harness/python,*.py) harness/python/kgate/py.typed)
PRODUCTS += $(PYTHON_COPIES)

$(PYTHON_COPIES): $(PYTHON_FOLDER)/%: harness/python/%
	@mkdir -p $(@D)
	$(Q)cp $< $@
