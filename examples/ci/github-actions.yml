# Copy to .github/workflows/kgate.yml, and put your runners' labels in both `gpu` lists.
name: kgate

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# One night at a time, since each continues the last one's history.
concurrency: kgate-${{ github.ref }}

env:
  KGATE_RUN_OPTIONS: --device cuda --size full

jobs:
  # Counts are exact, so a shared CPU runner can gate them.
  counts:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          sudo apt-get update
          sudo apt-get install -y libsqlite3-dev libjansson-dev libyaml-dev zlib1g-dev \
            libboost-context-dev libopenblas0
          make -j"$(nproc)" CUDA=0
          echo "$PWD/build/bin" >> "$GITHUB_PATH"
      - name: Count
        # The gate reports a wrong output or a crash, with the other checks.
        continue-on-error: true
        run: |
          kgate run --device cpu --size smoke --rounds 0
      - name: Gate
        run: |
          kgate gate --junit gate.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: counts
          path: |
            gate.xml
            kgate.db

  measure:
    if: github.event_name != 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        gpu: [h100, l40s]
        shard: [1, 2, 3]
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          make -j"$(nproc)"
          echo "$PWD/build/bin" >> "$GITHUB_PATH"
      - name: Measure
        env:
          SHARD: ${{ matrix.shard }}/3
          GROUP: night-${{ github.run_id }}-${{ matrix.gpu }}
        run: |
          # shellcheck disable=SC2086
          kgate run $KGATE_RUN_OPTIONS --shard "$SHARD" --group "$GROUP" \
            --branch "$GITHUB_REF_NAME" --db shard.db
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.gpu }}-${{ matrix.shard }}
          path: shard.db
          overwrite: true

  # Runs after a failed shard too: a night with a shard missing exits 3.
  judge:
    needs: measure
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    strategy:
      fail-fast: false
      matrix:
        gpu: [h100, l40s]
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    env:
      HISTORY_KEY: history-${{ matrix.gpu }}-${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v4
        with:
          # Suspect times are measured against the last good commit.
          fetch-depth: 0
      - name: Build
        run: |
          make -j"$(nproc)"
          echo "$PWD/build/bin" >> "$GITHUB_PATH"
      - uses: actions/cache/restore@v4
        with:
          path: history.db
          key: ${{ env.HISTORY_KEY }}
          restore-keys: history-${{ matrix.gpu }}-
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-${{ matrix.gpu }}-*
          path: shards
      - name: Merge, judge and confirm
        env:
          GROUP: night-${{ github.run_id }}-${{ matrix.gpu }}
        run: examples/ci/judge-night.sh history.db "$GROUP" shards
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: history.db
          key: ${{ env.HISTORY_KEY }}
      # A cache can be evicted, so the history is also kept here.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: night-${{ matrix.gpu }}
          overwrite: true
          path: |
            gate.xml
            history.db
