#!/bin/bash
# Runs kgate diff with the action's inputs, and exits as it does.
set -eu

markdown=$(mktemp "$RUNNER_TEMP/kgate-XXXXXX.md")
words=(--device "$INPUT_DEVICE" --markdown "$markdown")
[ -z "$INPUT_BASE" ] || words+=("$INPUT_BASE")
[ -z "$INPUT_BUILD" ] || words+=(--build "$INPUT_BUILD")
# In an array, a line break only parts words, and a second command is a syntax error.
eval "words+=($INPUT_OPTIONS -- $INPUT_COMMAND
)"

status=0
kgate diff "${words[@]}" || status=$?
case $status in
0) verdict=pass ;;
1) verdict=fail ;;
*) verdict=unknown ;;
esac
echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
[ ! -s "$markdown" ] || echo "markdown=$markdown" >>"$GITHUB_OUTPUT"
exit "$status"
