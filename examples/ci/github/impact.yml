# Copy to .github/workflows/. It has no secret and cannot write, so it is safe for a pull request from a fork.
name: Impact
on: pull_request
permissions:
  contents: read
concurrency:
  group: impact-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  impact:
    runs-on: ubuntu-latest
    steps:
      # Before the checkout, so that no file of the pull request has a say in the build.
      - name: Install
        run: cargo install --locked --git URL --rev COMMIT lifecycle-ls
      # This is the pull request merged into its target, so the first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/modules
          key: lifecycle-ls-${{ hashFiles('**/*.tf', '**/*.tofu', '**/*.hcl') }}
          restore-keys: lifecycle-ls-
      - name: Compare
        run: |
          # A remote module that cannot be downloaded is reported as not analysed.
          export LIFECYCLE_LS_CACHE=$RUNNER_TEMP/modules
          lifecycle-ls fetch --base HEAD^1 || true
          report=$RUNNER_TEMP/impact.md
          lifecycle-ls impact --base HEAD^1 --format markdown >"$report" || true
          cat "$report" >>"$GITHUB_STEP_SUMMARY"
          lifecycle-ls impact --base HEAD^1 --format github --fail-on-data-loss
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: impact
          path: ${{ runner.temp }}/impact.md
          overwrite: true
