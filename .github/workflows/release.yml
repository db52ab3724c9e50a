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
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: cuport-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable install --locked --path . --target "$TARGET" --root "$NAME" --no-track
      - name: Migrate a project away from the checkout
        run: |
          cuport="$PWD/$NAME/bin/cuport"
          cp -r fixtures/projects/cmake-library "$RUNNER_TEMP/in"
          cd "$RUNNER_TEMP"
          "$cuport" migrate in -o out
          test -f out/lib/ramp.cpp
          test -f out/cuport/launch.hpp
      - name: Pack
        run: |
          cp LICENSE README.md CHANGELOG.md "$NAME"
          "$NAME/bin/cuport" man -o "$NAME/man/man1"
          mkdir "$NAME/completions" dist
          "$NAME/bin/cuport" completions bash > "$NAME/completions/cuport.bash"
          "$NAME/bin/cuport" completions zsh > "$NAME/completions/_cuport"
          "$NAME/bin/cuport" completions fish > "$NAME/completions/cuport.fish"
          "$NAME/bin/cuport" completions powershell > "$NAME/completions/_cuport.ps1"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum cuport-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes cuport-* SHA256SUMS
