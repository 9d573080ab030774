# Reports: the files that are built into the program, and the benchmark.

$(BUILD)/obj/reports/plot/gnuplot.c.o: reports/plot/draw.gp
$(BUILD)/obj/reports/page/document.c.o: reports/page/style.css reports/page/tables.js

.PHONY: bench bench-report
bench: bench-report
bench-report: $(PROGRAM)
	$(Q)$(PYTHON) -B bench/report.py $(PROGRAM)
