#!/bin/bash
# Puts $MARKDOWN on the pull request, in place of the last comment about the same $SUBJECT.
set -euo pipefail

mark="<!-- kgate diff $(printf %s "$SUBJECT" | sha256sum | cut -c1-16) -->"
issues=repos/$GITHUB_REPOSITORY/issues
earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq ".[] | select(.body | startswith(\"$mark\")) | .id" | tail -n 1)
body=$(printf '%s\n' "$mark" | cat - "$MARKDOWN")
if [ -n "$earlier" ]; then
    gh api --silent --method PATCH "$issues/comments/$earlier" --raw-field "body=$body"
else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --raw-field "body=$body"
fi
