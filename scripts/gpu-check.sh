#!/bin/sh
# The whole hardware check. `make bundle` puts this script beside the programs that it runs.
set -u

usage() {
    cat <<'END'
usage: gpu-check.sh [OPTION...]
Runs the probes, the goldens, the suites, the gate, compute-sanitizer and the PyTorch peers, goes on
after a failure, and prints each figure that has a target on an H100 beside that target. It leaves
one archive with the log, the store, the counts as rules, raw CUPTI buffers and cuDNN's description
of the GPU. The sanitizer and PyTorch are skipped, with no change of status, if absent or late.
  --device cuda|cpu   (cuda) CUDA_VISIBLE_DEVICES chooses among GPUs
  --size SIZE         (full) or medium or smoke
  --suite NAME        only this suite; may repeat
  --seconds N         the time limit (460)
  --out FOLDER        where the archive goes (the current folder)
$PYTHON names the Python that has torch (python3).
Exit status: 0 all passed, 1 a step failed, 2 bad usage, 3 a step could not run or finish.
END
}

refuse() {
    echo "gpu-check: $1" >&2
    exit 2
}

bundle=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
kgate=$bundle/bin/kgate
probes=$bundle/bin/kgate-probes
python=${PYTHON:-python3}
device=cuda size=full suites='' seconds=460 out=.
most_archive_bytes=16000000
most_step_bytes=200000

while [ $# -gt 0 ]; do
    case $1 in
    --help) usage && exit 0 ;;
    --device | --size | --suite | --seconds | --out) [ $# -gt 1 ] || refuse "$1 needs a value" ;;
    *) refuse "there is no option $1; see --help" ;;
    esac
    case $1 in
    --device) device=$2 ;;
    --size) size=$2 ;;
    --suite)
        case $2 in '' | *[!a-z0-9-]*) refuse "there is no suite $2" ;; esac
        grep -qxF -e "$2" "$bundle/suite-names" || refuse "there is no suite $2"
        suites="$suites $2"
        ;;
    --seconds) seconds=$2 ;;
    --out) out=$2 ;;
    esac
    shift 2
done
case $device in cuda | cpu) ;; *) refuse "--device must be cuda or cpu" ;; esac
case $size in full | medium | smoke) ;; *) refuse "--size must be full, medium or smoke" ;; esac
case $seconds in '' | 0* | *[!0-9]* | ???????*) refuse "--seconds takes 1 to 999999" ;; esac
mkdir -p -- "$out" 2>/dev/null
if ! out=$(CDPATH='' cd -- "$out" 2>/dev/null && pwd) || [ ! -w "$out" ]; then
    refuse "--out must be a folder that can be written"
fi
case $python in /*) ;; */*) python=$PWD/$python ;; esac
suites=${suites:-$(cat "$bundle/suite-names")}
suite_count=$(echo "$suites" | wc -w)

name=kgate-gpu-check-$(date -u +%Y%m%dT%H%M%SZ)
work=$(mktemp -d) || exit 3
trap 'rm -rf "$work"' EXIT
results=$work/$name
mkdir -p "$results/cupti" && cp -R "$bundle/baselines" "$work" && cd "$work" || exit 3
export KGATE_DB="$results/kgate.db" PYTHON="$python" PYTHONDONTWRITEBYTECODE=1
commit=$(cat "$bundle/commit")
started=$(date +%s)
failed=0 unfinished=0 child='' stopped=''
trap 'stopped=interrupted; [ -z "$child" ] || kill "$child" 2>/dev/null' INT TERM HUP

# phase PERCENT STEPS: the next STEPS steps end by that share of the time limit. Each may take up
# to twice its part of what is left, and what it does not use goes to those after it.
phase() {
    phase_end=$((started + seconds * $1 / 100))
    steps_left=$2
}

conclude() {
    printf '%-12s %s\n' "$1" "$2" | tee -a "$results/summary.txt"
}

# attempt TITLE COMMAND...: logs one command, and sets `code`. 124 means that time ran out.
attempt() {
    title=$1
    shift
    begun=$(date +%s)
    limit=$(((phase_end - begun) * 2 / (steps_left + 1)))
    steps_left=$((steps_left > 1 ? steps_left - 1 : 1))
    code=124
    : >"$work/output"
    if [ "$limit" -gt 0 ] && [ -z "$stopped" ]; then
        timeout -k 3 "$limit" "$@" >"$work/output" 2>&1 </dev/null &
        child=$!
        wait "$child"
        code=$?
        if [ -n "$stopped" ]; then
            wait "$child" 2>/dev/null
            code=124
        fi
        child=''
    fi
    taken=$(($(date +%s) - begun))
    [ "$code" -ne 137 ] || [ "$taken" -lt "$limit" ] || code=124
    {
        printf '\n==== %s\n$ %s\n' "$title" "$*"
        tail -c "$most_step_bytes" "$work/output"
        echo "==== status $code after $taken s"
    } >>"$results/log.txt"
}

judge() {
    case $code in
    0) conclude passed "$title" ;;
    3) unfinished=$((unfinished + 1)) && conclude 'could not' "$title" ;;
    124) unfinished=$((unfinished + 1)) && conclude "${stopped:-out of time}" "$title" ;;
    *) failed=$((failed + 1)) && conclude FAILED "$title" ;;
    esac
}

step() {
    attempt "$@"
    judge
}

# For what a host may lack, or may have no time for.
extra_step() {
    attempt "$@"
    case $code in
    3 | 124) conclude skipped "$title" ;;
    *) judge ;;
    esac
}

describe_host() {
    phase 10 1
    # shellcheck disable=SC2016
    attempt host sh -c 'uname -a; getconf GNU_LIBC_VERSION; nproc; echo "kgate $0"
        nvidia-smi; nvidia-smi -q -d CLOCK,PERFORMANCE' "$commit"
    step doctor "$kgate" doctor
}

# Fails when there is no GPU, since nothing after it could run.
run_probes() {
    if [ ! -x "$probes" ]; then
        title='probes: this bundle was built without CUDA' code=3
        judge
        return 1
    fi
    phase 25 1
    KGATE_CUPTI_DUMP=$results/cupti/probes
    export KGATE_CUPTI_DUMP
    step probes "$probes" --out "$results" --drift $((seconds / 30)) \
        P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P14
    grep -E '^(  FAIL|P[0-9]+ FAILED|kgate-probes:)' "$work/output" | head -n 40
    [ "$code" -ne 3 ]
}

run_goldens() {
    set --
    for suite in $suites; do
        for file in "$bundle/goldens/$suite"/*.safetensors; do
            [ ! -f "$file" ] || set -- "$@" "$file"
        done
    done
    # Few steps are declared, because the first of each suite also loads its libraries from disk.
    for file; do
        phase 45 4
        step "golden ${file#"$bundle/goldens/"}" "$kgate" verify --device "$device" --tensors "$file"
    done
    phase 45 1
    # shellcheck disable=SC2086
    step 'every variant against float64' "$kgate" verify --device "$device" $suites
}

# A missed target is a finding about a kernel, not a failed step.
print_targets() {
    phase 80 2
    attempt 'export the figures' "$kgate" export --all --out "$work/figures.csv"
    [ "$code" -eq 0 ] || : >"$work/figures.csv"
    awk -v suites="$(echo "$suites" | tr '\n' ' ')" -f "$bundle/gpu-targets.awk" "$work/figures.csv" |
        tee "$results/targets.txt"
}

# One run each, so that a suite that overruns costs only itself.
run_suites() {
    timing_budget=$((seconds * 6))ms
    [ "$size" != smoke ] || timing_budget=100ms
    phase 75 $((suite_count + 1))
    for suite in $suites; do
        KGATE_CUPTI_DUMP=$results/cupti/$suite
        export KGATE_CUPTI_DUMP
        step "run $suite" "$kgate" run "$suite" --device "$device" --size "$size" \
            --max-time "$timing_budget" --group suites ${commit:+--commit "$commit"}
    done
    unset KGATE_CUPTI_DUMP
    if [ "$device $size" = 'cuda full' ] && echo "$suites" | grep -qw patch-embed; then
        step 'run patch-embed on a whole frame' "$kgate" run patch-embed --device cuda --size full \
            --set patches=8160 --variant optimized,fused --max-time "$timing_budget"
    fi
    print_targets
    phase 80 1
    step gate "$kgate" gate group:suites
    attempt 'the counts as rules' "$kgate" accept group:suites --out "$results/accepted.yml"
}

run_sanitizer() {
    sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin && command -v compute-sanitizer)
    if [ -z "$sanitizer" ]; then
        conclude skipped 'compute-sanitizer: it is not installed'
        return
    fi
    phase 82 "$suite_count"
    for suite in $suites; do
        attempt "compute-sanitizer $suite" "$sanitizer" --target-processes all \
            --report-api-errors no --error-exitcode 99 "$kgate" verify --device cuda "$suite"
        if grep -qiE '^=+ .*(not supported|failed to initialize|unable to)' "$work/output"; then
            conclude skipped 'compute-sanitizer: it does not work on this host'
            return
        elif [ "$code" -eq 124 ]; then
            conclude skipped "$title"
        else
            judge
        fi
    done
}

# run_peer SUITE NAME OPTION...
run_peer() {
    peer=$1 mode=$2
    shift 2
    extra_step "run the $peer peer, $mode" "$kgate" run "$bundle/suites/$peer/peer.py" \
        --python "$python" --device "$device" --size "$size" --label "$peer-peer-$mode" "$@"
}

run_pytorch() {
    phase 100 4
    attempt 'find PyTorch' "$python" -c 'import sys, torch
print(torch.__version__)
sys.exit(sys.argv[1] == "cuda" and not torch.cuda.is_available())' "$device"
    if [ "$code" -ne 0 ]; then
        conclude skipped "PyTorch: $python has none for the $device device, or time ran out"
        return
    fi
    peers=$(for suite in $suites; do [ ! -f "$bundle/suites/$suite/peer.py" ] || echo "$suite"; done)
    if [ "$device" = cuda ]; then
        phase 100 4
        extra_step 'probes of PyTorch' "$probes" P12 P13
    fi
    phase 100 "$suite_count"
    for suite in $peers; do
        run_peer "$suite" eager
    done
    for suite in $peers; do
        phase 100 1
        [ "$suite" = position-ids ] || run_peer "$suite" compiled --set compiled=true
    done
}

# What matters least goes first when the archive is too large.
pack() {
    for surplus in '' cupti kgate.db; do
        if [ -n "$surplus" ]; then
            rm -rf "${results:?}/$surplus"
            conclude skipped "$surplus: left out of the archive for its size"
        fi
        tar -czf "$out/$name.tar.gz" -C "$work" "$name" || exit 3
        [ "$(wc -c <"$out/$name.tar.gz")" -ge "$most_archive_bytes" ] || return 0
    done
}

describe_host
if [ "$device" = cpu ] || run_probes; then
    run_goldens
    run_suites
    [ "$device" = cpu ] || run_sanitizer
    run_pytorch
fi
echo "$failed failed, $unfinished could not run or finish, $(($(date +%s) - started)) s" |
    tee -a "$results/summary.txt"
pack
echo "$out/$name.tar.gz"
[ "$failed" -eq 0 ] || exit 1
[ "$unfinished" -eq 0 ] && [ -z "$stopped" ] || exit 3
