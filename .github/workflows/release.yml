# Builds and tries the packages for every platform. A tag also gets a draft release. See docs/releasing.md.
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
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, keeps-launcher: true }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: |
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml; then
            echo "::error::$GITHUB_REF_NAME is not the version in Cargo.toml."
            exit 1
          fi

      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update

      - run: python packaging/build.py --target "$TARGET"

      - run: python packaging/check.py

      - name: Keep one launcher for all platforms
        if: ${{ !matrix.keeps-launcher }}
        run: |
          cd target/packages
          launcher=$(find . -name 'skill-guardian-[0-9]*.tgz' -exec basename {} \;)
          rm "$launcher"
          grep -vF "  $launcher" SHA256SUMS >others
          mv others SHA256SUMS

      - run: mv target/packages/SHA256SUMS "target/packages/$TARGET.sha256"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/packages/
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: "*64-*"
          path: packages
          merge-multiple: true

      - name: Join and verify the checksums
        working-directory: packages
        run: |
          sort -k 2 ./*.sha256 >SHA256SUMS
          rm ./*.sha256
          sha256sum --check --strict SHA256SUMS

      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages/

      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
