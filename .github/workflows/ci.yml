name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: Test, lint and build the gallery
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Install Pango, Poppler and fonts
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 \
            poppler-utils fonts-dejavu-core
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: out/gallery

  smoke:
    name: Smoke test on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
      - name: Install Pango with Homebrew
        if: runner.os == 'macOS'
        run: brew install weasyprint
      - name: Install Pango with MSYS2
        if: runner.os == 'Windows'
        shell: pwsh
        run: C:\msys64\usr\bin\bash.exe -lc 'pacman -Sy --noconfirm mingw-w64-ucrt-x86_64-pango'
      - run: pip install .
      - name: Make a report, a handout and a batch, and compile the search
        shell: bash
        run: |
          # macOS drops this variable on the way into a system shell, so it is set here.
          export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib
          reportgen report examples/farms/report.toml -o out/report
          reportgen handout examples/homework/handout.toml -o out/handout
          reportgen batch examples/cement/cement.csv -y y -y x4 -o out/batch
          python -P -c "import numpy, reportgen
          data = numpy.random.default_rng(1).normal(size=(60, 21))
          assert reportgen.best_subset(data[:, 1:], data[:, 1] + data[:, 0] / 9).terms[0] == 'x0'"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: smoke-${{ matrix.os }}
          path: out

  publish:
    name: Publish the gallery
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
