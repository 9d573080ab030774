name: kgate diff
description: Fail a pull request that gives the GPU more work than its base does, and say where

inputs:
  command:
    description: The command to record on both sides, split into words as a shell would
    required: true
  base:
    description: The branch or commit to compare with. By default, the pull request's target
    default: ""
  device:
    description: A dry run needs no GPU. On a runner that has one, give cuda
    default: dry
  build:
    description: A shell command that builds each side first
    default: ""
  options:
    description: More options of kgate diff, split into words as a shell would
    default: ""
  working-directory:
    description: Where the command runs
    default: .
  comment:
    description: Whether to keep one comment on the pull request. It needs write access to those
    default: "true"
  token:
    description: The token that writes the comment
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail or unknown
    value: ${{ steps.diff.outputs.verdict }}
  markdown:
    description: The file that holds the comment
    value: ${{ steps.diff.outputs.markdown }}

runs:
  using: composite
  steps:
    - name: Install kgate
      shell: bash
      run: command -v kgate || python3 -m pip install "$GITHUB_ACTION_PATH"
    - name: Record both sides
      id: diff
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/diff.sh"
    - name: Comment
      if: >-
        !cancelled() && inputs.comment == 'true' && github.event.pull_request.number &&
        steps.diff.outputs.markdown
      shell: bash
      # The token of a fork's pull request cannot write. The job's summary has the same text.
      continue-on-error: true
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        MARKDOWN: ${{ steps.diff.outputs.markdown }}
        SUBJECT: ${{ inputs.working-directory }} ${{ inputs.device }} ${{ inputs.command }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/comment.sh"
