# The speed and memory of `import`.

IMPORT_SCAN := $(BUILD)/bench/import-scan
IMPORT_BENCH_MB ?= 250 2500
# Its json.load is the yardstick, and its HolisticTraceAnalysis is timed if it has one.
IMPORT_BENCH_PYTHON ?= python3

$(IMPORT_SCAN): $(call objects_of,bench/import_scan.c) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

.PHONY: bench bench-import
bench: bench-import
bench-import: $(PROGRAM) $(IMPORT_SCAN)
	$(Q)$(IMPORT_BENCH_PYTHON) -B bench/import_speed.py $(PROGRAM) $(IMPORT_SCAN) $(CORPUS) \
		$(IMPORT_BENCH_MB)

# Nothing replaces these functions at run time, so the compiler may inline them within their file.
$(BUILD)/obj/harness/import/%.o $(BUILD)/obj/harness/trace/%.o $(BUILD)/obj/harness/diagnose/%.o: \
	FILE_FLAGS = -fno-semantic-interposition
