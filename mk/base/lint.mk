# `make lint` checks everything; `make lint FILES='a.c b.py'` only those. `make format` rewrites.

FILES ?= $(shell git ls-files --cached --others --exclude-standard)
PRESENT = $(wildcard $(FILES))
FORMATTED = $(filter %.c %.h %.cu,$(PRESENT))
PYTHON_FILES = $(filter %.py,$(PRESENT))
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES))
SHELL_FILES = $(filter %.sh %.bash %.sbatch .ci/run,$(PRESENT))
# Another makefile adds to NEEDS_CUDA the patterns of its files that include CUDA's headers.
TIDIED = $(filter-out $(if $(filter 1,$(CUDA)),,$(NEEDS_CUDA)),$(filter %.c %.cu,$(PRESENT)))

.PHONY: format lint lint-format lint-tidy lint-python lint-shell lint-includes
format:
	$(if $(FORMATTED),clang-format -i $(FORMATTED))
	$(if $(PYTHON_FILES),ruff format -q $(PYTHON_FILES))

lint: lint-format lint-tidy lint-python lint-shell $(if $(filter file,$(origin FILES)),lint-includes)

lint-format:
	$(if $(FORMATTED),$(Q)clang-format --dry-run -Werror $(FORMATTED))

lint-tidy:
	$(if $(TIDIED),$(Q)printf '%s\n' $(TIDIED) | xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- \
		-x c $(LANGUAGE) $(HARNESS_INCLUDES) $(CUDA_INCLUDES) $(WARNINGS) -fno-caret-diagnostics)

lint-python:
	$(if $(PYTHON_FILES),$(Q)ruff check -q $(PYTHON_FILES) && ruff format -q --check $(PYTHON_FILES))
	$(if $(TYPED_FILES),$(Q)mypy --cache-dir $(BUILD)/mypy $(TYPED_FILES))

lint-shell:
	$(if $(SHELL_FILES),$(Q)shellcheck $(SHELL_FILES))

lint-includes:
	$(Q)$(PYTHON) scripts/lint_includes.py
