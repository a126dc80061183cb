# A GitHub Actions workflow. Copy it to .github/workflows/ in a repository that has a conan.yaml, and set the
# repository variable CONAN_GIT_URL to where you keep Conan's source.
name: Conan
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  campaign:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - name: Install Conan
        env:
          CONAN_GIT_URL: ${{ vars.CONAN_GIT_URL }}
        run: |
          git clone --depth 1 "$CONAN_GIT_URL" "$RUNNER_TEMP/conan"
          go install -C "$RUNNER_TEMP/conan" ./cmd/conan
      # After "conan known" has written known.yaml, add --known known.yaml, and only new findings fail the job.
      - name: Fuzz for an hour
        run: conan campaign --time 1h --junit "$RUNNER_TEMP/tonight.xml" --out "$RUNNER_TEMP/tonight"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conan
          path: ${{ runner.temp }}/tonight*
