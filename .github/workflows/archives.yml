# Builds a program to download for Windows and for Linux. Neither needs an OpenXR loader to be installed.
name: Archives

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The loader's build needs the Visual C++ runtime, so on Windows the program finds the runtime by itself.
          - { runner: windows-2022, target: x86_64-pc-windows-msvc, program: inhabit.exe, features: default }
          # An old system, since the program needs a C library at least as new as the one it was built on.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, program: inhabit, features: static-loader }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      PROGRAM: target/release/${{ matrix.program }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build
        run: cargo build --release --locked --features ${{ matrix.features }}
      - name: Solve a take
        run: '"$PROGRAM" solve assets/demo.csv --out target/body.csv'
      - name: Pack
        run: python tools/archive.py "$PROGRAM" "$TARGET" --out target/archives
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/archives/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft a release
        run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" inhabit-*
        env:
          GH_TOKEN: ${{ github.token }}
