name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}, ${{ matrix.versions }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
        python: ["3.14"]
        versions: [highest]
        include:
          - {os: ubuntu-24.04, python: "3.11", versions: lowest-direct}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - run: uv pip install --resolution ${{ matrix.versions }} -r pyproject.toml --extra test -e .
      - name: An audit, restores and a locked file
        run: python tools/platform_check.py keysift
      - run: pytest -q -n auto --maxprocesses 4 --dist worksteal
        env:
          PYTHONUTF8: "1"  # the tests read their own files as UTF-8

  all-checks:
    name: Lint, installation, OpenCL, NVRTC and clusters
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
