name: Build

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  native:
    name: Wheel and command (${{ matrix.name }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The command is linked with musl, so that it runs on any Linux.
          - { name: linux-x64, runner: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { name: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { name: macos-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { name: macos-arm64, runner: macos-latest, target: aarch64-apple-darwin }
          - { name: windows-x64, runner: windows-latest, target: x86_64-pc-windows-msvc }
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          # Its own target folder, since on Linux a container writes there as root.
          args: --release --locked --out dist --target-dir target-wheel
          manylinux: auto
      - name: Try the wheel
        run: |
          pip install --no-index --find-links dist kubepatch
          python scripts/check-install/job.py examples/manifests/{old,new}.yaml
      - name: Get a C compiler for musl, which the TLS library needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - name: Build and try the command
        run: |
          rustup target add "$TARGET"
          cargo install --locked --path cli --target "$TARGET" --root command
          command/bin/kubepatch diff examples/manifests/{old,new}.yaml
          # An archive keeps the permission to execute, which an artifact loses.
          tar -czf "kubepatch-$TARGET.tar.gz" LICENSE -C command/bin .
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: |
            dist/*.whl
            kubepatch-*.tar.gz
          if-no-files-found: error

  portable:
    name: npm tarball and sdist
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - run: pipx run build --sdist --outdir dist
      - run: npm ci --ignore-scripts
      - run: npm pack --pack-destination dist
      - uses: actions/upload-artifact@v7
        with:
          name: portable
          path: dist/*
          if-no-files-found: error

  library:
    name: C library (${{ matrix.name }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # `arch` is Java's os.arch. The oldest Ubuntu needs the oldest glibc.
          - { name: linux-x64, runner: ubuntu-22.04, arch: amd64, file: libkubepatch_c.so }
          - { name: linux-arm64, runner: ubuntu-22.04-arm, arch: aarch64, file: libkubepatch_c.so }
          - { name: macos-x64, runner: macos-15-intel, arch: x86_64, file: libkubepatch_c.dylib }
          - { name: macos-arm64, runner: macos-latest, arch: aarch64, file: libkubepatch_c.dylib }
          - { name: windows-x64, runner: windows-latest, arch: amd64, file: kubepatch_c.dll }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - name: Build the library, and try it from Java
        run: mvn --batch-mode -f bindings-jvm test -Dtest=ApiTest
      - run: |
          mkdir -p native/${{ matrix.arch }}
          cp target/release/${{ matrix.file }} native/${{ matrix.arch }}
      - uses: actions/upload-artifact@v7
        with:
          name: library-${{ matrix.name }}
          path: native
          if-no-files-found: error

  jar:
    name: One jar for every platform
    needs: library
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v7
        with:
          pattern: library-*
          merge-multiple: true
          path: bindings-jvm/native
      - run: mvn --batch-mode -f bindings-jvm package javadoc:jar -Dcargo.skip
      - uses: actions/upload-artifact@v7
        with:
          name: jar
          path: bindings-jvm/target/*.jar
          if-no-files-found: error
