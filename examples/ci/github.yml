# Spreads `covary check` and `covary mutate` over four jobs, and merges their results.
# Copy it to .github/workflows/, and set the variable COVARY_GIT to the address of Covary's repository.
name: Covary
on: [push, pull_request]

permissions:
  contents: read

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --root . --git "$COVARY_GIT" covary
        env:
          COVARY_GIT: ${{ vars.COVARY_GIT }}
      - uses: actions/upload-artifact@v4
        with: { name: covary, path: bin/covary }

  # What a pull request does to behaviour, to the relations, and to the tests' hold on the changed lines.
  pull-request:
    if: github.event_name == 'pull_request'
    needs: install
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: actions/download-artifact@v4
        with: { name: covary, path: "${{ runner.temp }}" }
      - uses: actions/setup-python@v5
        with: { python-version: "3.13" }
      - run: pip install pytest --editable .
      - name: Compare, check and mutate
        env:
          BASE: origin/${{ github.base_ref }}
        # Most changes are meant to make a difference, so only a violated relation or a bad file fails the job.
        run: |
          covary=$RUNNER_TEMP/covary
          chmod +x "$covary"
          "$covary" diff "$BASE" || true
          "$covary" check || status=$?
          "$covary" mutate --in-diff "$BASE" || true
          "$covary" report --format markdown >>"$GITHUB_STEP_SUMMARY" || true
          [[ ${status:-0} == [03] ]]

  shard:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: covary, path: "${{ runner.temp }}" }
      # Replace these two with whatever your tests need.
      - uses: actions/setup-python@v5
        with: { python-version: "3.13" }
      - run: pip install pytest --editable .
      - name: Run this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # The merge gives the verdict, and it refuses if a shard has left no result. A shard takes no --baseline.
        run: |
          chmod +x "$RUNNER_TEMP/covary"
          "$RUNNER_TEMP/covary" check --shard "$SHARD" || true
          "$RUNNER_TEMP/covary" mutate --shard "$SHARD" || true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: .covary/shards/
          include-hidden-files: true
          if-no-files-found: error

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { path: "${{ runner.temp }}/parts", merge-multiple: true }
      - name: Merge, annotate and judge
        env:
          # For example: --baseline covary-baseline.json --fail-under 80
          GATES: ""
        run: |
          parts=$RUNNER_TEMP/parts
          read -ra gates <<<"$GATES"
          chmod +x "$parts/covary"
          "$parts/covary" report "${gates[@]}" --json --format html --out "$parts/report.html" \
            "$parts"/check-*.json "$parts"/mutate-*.json >"$parts/merged.json" || status=$?
          "$parts/covary" report "$parts/merged.json" --format markdown >>"$GITHUB_STEP_SUMMARY"
          exit "${status:-0}"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: report, path: "${{ runner.temp }}/parts/report.html" }
