name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Ubuntu's own Chromium is a snap, which cannot start in the tests' throwaway home.
    container: python:3.11-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6 # For Codex and Gemini CLI, which bootstrap.py installs.
        with:
          node-version: 22
      - run: git config --system --add safe.directory '*'
      - run: bash .ci/run --all

  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:
          - os: windows-latest
            only: tests/domain tests/hosts/claude/test_reader.py tests/test_parsers.py
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: python bootstrap.py test -q -m "not browser and not syncthing" ${{ matrix.only }}
      - run: python bootstrap.py tour --sample
