# Copy this to .github/workflows/kprof.yml. The runner needs a GPU, kprof and GitHub's `gh` command.
name: kprof

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  # Each of these three makes a new baseline.
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  actions: read

jobs:
  kprof:
    # Code from a fork must not run on your own machine.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@v4

      - name: Build
        run: cmake -S . -B build && cmake --build build --parallel

      - name: Measure
        run: KPROF_OUTPUT=kprof.json build/gpu_tests

      - name: Keep the report
        uses: actions/upload-artifact@v4
        with:
          name: kprof-report
          path: kprof.json
          overwrite: true

      - name: Fetch the baseline
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh run list --workflow kprof.yml --branch main --status success --json databaseId,event \
            --jq 'map(select(.event != "pull_request"))[0].databaseId // empty')
          if [ -z "$run" ]; then
            echo "::warning title=kprof::Nothing was compared: this workflow has not yet passed on main."
          else
            gh run download "$run" --name kprof-report --dir kprof-baseline
          fi

      - name: Compare
        if: hashFiles('kprof-baseline/kprof.json') != ''
        continue-on-error: ${{ contains(github.event.pull_request.labels.*.name, 'accept-regression') }}
        run: |
          compare() { kprof compare kprof-baseline/kprof.json kprof.json --require instructions "$@"; }
          compare --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          compare --format github
