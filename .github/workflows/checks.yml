# Runs the lints and the tests, through `.ci/run`.
#
# This is not quite the whole suite. Some tests read third-party avatars, clips and takes from `../shared`, which may
# not be redistributed and so is not here. Those tests are skipped, and the run's summary lists them. A test that is
# skipped for any other reason fails the run.
name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      # The tests are written against Debian 12's Mesa, Blender and Python.
      image: rust:1.95-bookworm
      # The virtual headset runs Monado in namespaces of its own, with bind mounts.
      options: --init --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install the linters
        run: rustup component add clippy rustfmt
      - name: Lint and test
        env:
          # Both GitHub and `.ci/run` set CI=true, under which every skip is a failure. Cargo starts each test binary
          # through this command, so a skip is only printed, and the next step judges it.
          CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER: env CI=false
        run: .ci/run 2>&1 | tee "$RUNNER_TEMP/checks.log"
      - name: Allow only the skips for third-party samples
        run: |
          grep -ao 'SKIPPED .*' "$RUNNER_TEMP/checks.log" > "$RUNNER_TEMP/skips.txt" || true
          {
            echo '### Tests that were skipped'
            sed 's/^SKIPPED /- /' "$RUNNER_TEMP/skips.txt"
          } >> "$GITHUB_STEP_SUMMARY"
          if grep -vF ': ../shared/' "$RUNNER_TEMP/skips.txt"; then
            echo '::error::The tests above were skipped, though this job should have all that they need.'
            exit 1
          fi
