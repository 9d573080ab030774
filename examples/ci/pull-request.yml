# Copy to .github/workflows/kgate-diff.yml, and put in your own install and command. It expects kgate
# as a submodule at third_party/kgate; `uses: OWNER/kgate@COMMIT` serves as well.
name: kgate diff

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: kgate-diff-${{ github.ref }}
  cancel-in-progress: true

jobs:
  counts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the project, with PyTorch's CUDA build
        run: python -m pip install -e .
      - uses: ./third_party/kgate
        with:
          command: python benchmarks/decode.py
          options: --name decode
