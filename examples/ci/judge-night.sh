#!/bin/bash
# Adds one night's shards to the history and judges them. A suspect night is measured once more, so
# run this on the same kind of GPU as the shards, in the checkout that holds baselines/.
#
#   judge-night.sh HISTORY.db GROUP FOLDER_OF_SHARDS
#
# Exits as `kgate gate` does, and leaves gate.xml and gate.md.
set -euo pipefail
history=$1 group=$2 folder=$3
read -ra run_options <<< "${KGATE_RUN_OPTIONS:---device cuda --size full}"
gate=(kgate gate "group:$group" --history --branch "${KGATE_BRANCH:-main}")

shopt -s globstar nullglob
shards=("$folder"/**/*.db)
if [ ${#shards[@]} -eq 0 ]; then
    echo "no shard left a store in $folder" >&2
    exit 3
fi
kgate merge --db "$history" "${shards[@]}"
kgate prune --db "$history" --keep 400

first_look=$(GITHUB_STEP_SUMMARY='' "${gate[@]}" --db "$history" --json 2> /dev/null || true)
if [[ $first_look == *'"suspect": true'* ]]; then
    # The second run goes into a copy, or it would count as one more night.
    scratch=$(mktemp -d)
    trap 'rm -r "$scratch"' EXIT
    cp "$history" "$scratch/history.db"
    history=$scratch/history.db
    # The gate says so if this run lacks what it needs.
    kgate run "${run_options[@]}" --db "$history" --label again || true
    gate+=(--confirm label:again)
fi
"${gate[@]}" --db "$history" --junit gate.xml --markdown gate.md
