# Tests on each platform, and keeps its packages as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe }
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      # So that the program needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - name: Keep line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rustfmt
      - name: Install the programs that the tests compare with
        if: runner.os == 'Linux'
        run: .ci/apt diffutils jq make patch perl ripgrep rsync strace tree xxd zsh
      - name: Install the GNU programs that the tests compare with
        if: runner.os == 'macOS'
        run: |
          brew install bash coreutils diffutils findutils gawk gnu-sed gnu-tar gpatch grep ripgrep tree
          printf '%s\n' "$(brew --prefix)"/opt/*/libexec/gnubin >>"$GITHUB_PATH"
      - name: Install pytest, whose runs the tests audit
        if: runner.os != 'Windows'
        run: python -m pip install --constraint .ci/requirements.txt pytest
      - name: Test
        run: cargo test --locked
      - name: Run the hook in PowerShell
        if: runner.os == 'Windows'
        run: cargo test --locked --test cli -- --ignored powershell_runs_it
      - name: Build and pack
        env:
          SUFFIX: ${{ matrix.suffix }}
        run: |
          cargo build --locked --release
          python .ci/package "target/$(rustc --print host-tuple)/release/agent-mixer$SUFFIX"
      - name: Install each package and use it
        run: python .ci/try-packages
      - uses: actions/upload-artifact@v6
        with:
          name: agent-mixer-${{ matrix.platform }}
          path: target/dist/
          if-no-files-found: error
