# Prints the fused variants' figures beside their targets on an H100.
# Reads the CSV of `kgate export --all`; the variable `suites` names those to show.

function split_csv(line, cells,    count, quoted, at, letter) {
    count = 1
    cells[1] = ""
    for (at = 1; at <= length(line); at++) {
        letter = substr(line, at, 1)
        if (letter == "\"") {
            quoted = !quoted
        } else if (letter == "," && !quoted) {
            cells[++count] = ""
        } else if (letter != "\r") {
            cells[count] = cells[count] letter
        }
    }
    return count
}

# The value for a result whose parameters include `setting`, or 0.
function figure(name, setting, metric,    row) {
    for (row = 1; row <= rows; row++) {
        if (keys[row] == name " " metric && (setting == "" || index(params[row], " " setting " "))) {
            return values[row]
        }
    }
    return 0
}

function show(suite, setting, what, target, value, target_text, value_text,    verdict) {
    if (index(" " suites " ", " " suite " ")) {
        verdict = !value ? "not measured" : !judged ? "not judged" : value >= target ? "met" : "MISSED"
        printf "%-25s  %-30s  %6s  %8s  %s\n", suite " " setting, what, target_text,
            value ? value_text : "-", verdict
    }
}

function share(suite, setting, target,    value) {
    value = figure(suite "/fused", setting, "roofline_share")
    show(suite, setting, "share of copy bandwidth", target, value, sprintf("%.0f%%", 100 * target),
        sprintf("%.1f%%", 100 * value))
}

function speed(suite, setting, metric, what, target,    fused, value) {
    fused = figure(suite "/fused", setting, metric)
    value = fused ? figure(suite "/optimized", setting, metric) / fused : 0
    show(suite, setting, what, target, value, sprintf("%.2fx", target), sprintf("%.3fx", value))
}

NR == 1 {
    for (number = split_csv($0, cell); number > 0; number--) {
        column[cell[number]] = number
    }
    next
}

/roofline_share|kernel_time_ns|latency_ns/ {
    split_csv($0, cell)
    device = cell[column["device_name"]]
    size = cell[column["size"]]
    if (cell[column["state"]] == "ok") {
        keys[++rows] = cell[column["name"]] " " cell[column["metric"]]
        params[rows] = " " cell[column["params"]] " "
        values[rows] = cell[column["value"]] + 0
    }
}

END {
    judged = device ~ /H100/ && size == "full"
    printf "Targets for fused at full on an H100. Measured: %s\n", rows ? size " on " device : "nothing"
    printf "%-25s  %-30s  %6s  %8s\n", "suite", "figure", "target", "measured"
    share("pos-embed", "", 0.80)
    share("mask-index", "", 0.85)
    share("position-ids", "seq=1024", 0.80)
    speed("patch-embed", "patches=256", "kernel_time_ns", "optimized's kernel time / own", 1)
    speed("patch-embed", "patches=8160", "kernel_time_ns", "optimized's kernel time / own", 1)
    speed("vae-decode", "", "latency_ns", "optimized's latency / own", 1.25)
    speed("vae-encode", "", "latency_ns", "optimized's latency / own", 1.25)
}
