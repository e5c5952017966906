# Every check lives in .ci/run, so that it runs the same here and on a contributor's machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install the Rust that Cargo.toml asks for
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"

      - name: Install micromamba, with which .ci/run installs the rest
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Keep the installed tools and the model between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/spinloop-ci
          key: services-${{ runner.os }}-${{ hashFiles('.ci/services/*') }}

      - run: .ci/run
