# A tag makes a release. A run by hand builds and tries the same files, and publishes nothing.
# docs/releasing.md says how to switch each registry on.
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

env:
  PYTHONPATH: scripts
  REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  native:
    name: Build for ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # What these containers build needs only glibc 2.28.
          - { platform: linux-x64, runner: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { platform: macos-x64, runner: macos-26-intel }
          - { platform: macos-arm64, runner: macos-26 }
          - { platform: windows-x64, runner: windows-2025 }
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: The tag must name the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(scripts/action/version)"
      - name: Set the container up
        if: matrix.container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --profile minimal
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp313-cp313/bin >> "$GITHUB_PATH"
      - uses: actions/setup-python@v7
        if: ${{ !matrix.container }}
        with:
          python-version: "3.13"
      - run: python -m pip install --constraint bindings-py/requirements-dev.txt maturin
      - run: python -m release --repository "$REPOSITORY" native wheel
      - uses: actions/upload-artifact@v7
        with:
          name: native-${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  assemble:
    name: Add the files for every platform, and the checksums
    needs: native
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v8
        with:
          pattern: native-*
          merge-multiple: true
          path: dist
      - run: make node .tools/venv/release-tools
      - run: PATH="$PWD/.tools/venv/bin:$PATH" python -m release --repository "$REPOSITORY" sdist npm crates jar checksums
      - run: scripts/check-install/run rust sdist
      - run: .tools/venv/bin/pytest -q scripts/tests
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist
          if-no-files-found: error

  install:
    name: Install on ${{ matrix.runner }}
    needs: assemble
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-26-intel, macos-26, windows-2025]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: scripts/check-install/run command python node java
      # On Windows, only Java calls the C library.
      - if: runner.os != 'Windows'
        run: scripts/check-install/run c

  site:
    name: Build the playground and the references
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: make site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/site

  # Each later job needs this one, so only a tag publishes.
  github:
    name: Publish the release on GitHub
    if: github.event_name == 'push'
    needs: install
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag
          --notes "[What changed]($REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md) and
          [how to install it]($REPOSITORY/blob/$GITHUB_REF_NAME/docs/install.md)."

  pages:
    name: Publish to Pages
    if: vars.PUBLISH_PAGES == 'true'
    needs: [github, site]
    runs-on: ubuntu-24.04
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    permissions:
      pages: write
      id-token: write
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  pypi:
    name: Publish to PyPI
    if: vars.PUBLISH_PYPI == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: mkdir python && mv dist/*.whl "dist/kubepatch-${GITHUB_REF_NAME#v}.tar.gz" python
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: python

  npm:
    name: Publish to npm
    if: vars.PUBLISH_NPM == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: npm publish ./dist/*.tgz

  crates:
    name: Publish to crates.io
    if: vars.PUBLISH_CRATES == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Cargo publishes only from sources.
      - run: python3 -m release --repository "$REPOSITORY" --sources "$RUNNER_TEMP/sources" crates
      - id: login
        uses: rust-lang/crates-io-auth-action@v1
      - env:
          CARGO_REGISTRY_TOKEN: ${{ steps.login.outputs.token }}
        run: cargo publish --locked --workspace --manifest-path "$RUNNER_TEMP/sources/Cargo.toml"

  maven:
    name: Publish to Maven Central
    if: vars.PUBLISH_MAVEN == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - env:
          MAVEN_USERNAME: ${{ secrets.MAVEN_USERNAME }}
          MAVEN_PASSWORD: ${{ secrets.MAVEN_PASSWORD }}
          MAVEN_GPG_KEY: ${{ secrets.MAVEN_GPG_KEY }}
          MAVEN_GPG_PASSPHRASE: ${{ secrets.MAVEN_GPG_PASSPHRASE }}
        run: scripts/publish-maven
