# A tag such as v0.1.0 builds an archive and a VSIX for each platform and attaches them to a draft release.
# A manual run builds them without releasing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, vscode: linux-x64 alpine-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, vscode: linux-arm64 alpine-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, vscode: win32-x64 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      VSCODE_TARGETS: ${{ matrix.vscode }}
      BINARY: target/${{ matrix.target }}/release/lifecycle-ls${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the musl linker
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          cargo +stable build --release --locked --target "$TARGET"
      - name: Check that the binary has the tag's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version | sed -n 1p)" = "lifecycle-ls ${GITHUB_REF_NAME#v}"
      - name: Pack the archive
        run: bash .ci/archive "$BINARY" "dist/lifecycle-ls-$TARGET"
      - name: Pack the extension
        run: |
          npm --prefix editors/vscode ci --ignore-scripts
          for target in $VSCODE_TARGETS; do
            npm --prefix editors/vscode run package -- --target "$target" --binary "$BINARY" --out "dist/lifecycle-ls-$target.vsix"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum lifecycle-ls-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes lifecycle-ls-* SHA256SUMS
