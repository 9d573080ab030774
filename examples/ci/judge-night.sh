#!/bin/bash
# Adds one night's shards to the history and judges them. Suspect times are measured again, in pairs
# with the last good commit, so run this on the same kind of GPU as the shards, in tonight's built
# checkout. Where that commit cannot be built, the next nights decide.
#
#   judge-night.sh HISTORY.db GROUP FOLDER_OF_SHARDS
#
# Exits as `kgate gate` does, and leaves gate.xml and gate.md.
set -euo pipefail
history=$1 group=$2 folder=$3
read -ra ab_options <<< "${KGATE_AB_OPTIONS:-}"
night=("group:$group" --db "$history" --branch "${KGATE_BRANCH:-main}")
confirm=()

shopt -s globstar nullglob
shards=("$folder"/**/*.db)
if [ ${#shards[@]} -eq 0 ]; then
    echo "no shard left a store in $folder" >&2
    exit 3
fi
kgate merge --db "$history" "${shards[@]}"
kgate prune --db "$history" --keep 400

build_last_good() {
    good=$(mktemp -d)
    trap 'rm -rf "$good"; git worktree prune' EXIT
    git worktree add --quiet --detach "$good" "$1" &&
        (cd "$good" && sh -c "${KGATE_BUILD_COMMAND:-make -j$(nproc)}")
}

suspects=$(kgate history --suspects "${night[@]}")
if [ -n "$suspects" ] && build_last_good "${suspects%% *}"; then
    while read -ra suspect; do
        if kgate ab --suite "${suspect[@]:1}" "${ab_options[@]}" --db "$history" \
            --group "$group-pairs" "$good" . < /dev/null; then
            confirm=(--confirm "group:$group-pairs")
        fi
    done <<< "$suspects"
elif [ -n "$suspects" ]; then
    echo "cannot build the last good commit, so the next nights decide" >&2
fi
kgate gate "${night[@]}" --history "${confirm[@]}" --junit gate.xml --markdown gate.md
