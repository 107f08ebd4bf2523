name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    env:
      IS_LONG_RUN: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # The oldest that the npm package supports.
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - uses: actions/setup-go@v7
        with:
          go-version-file: conformance/judge/go.mod
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v3
      - name: Download Kubernetes' own vectors and the real releases
        run: scripts/download-shared
      - run: .ci/run
      - name: Run the long checks
        if: env.IS_LONG_RUN == 'true'
        run: |
          sudo apt-get update && sudo apt-get install --yes valgrind
          echo "::notice::conformance-pods is skipped, as its rendered Helm charts have no public copy."
          make --keep-going --jobs=2 release-check FUZZ_SECONDS=600
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && env.IS_LONG_RUN == 'true' }}
        with:
          name: release-check
          path: |
            target/release-check
            fuzz/artifacts
