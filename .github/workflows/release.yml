name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # zig links against glibc 2.17, which older company servers have.
          - { name: linux-x86_64, runner: ubuntu-latest, options: --zig --compatibility manylinux2014 }
          # With the C runtime linked in, the binary needs no Visual C++ Redistributable.
          - { name: windows-x86_64, runner: windows-latest, rustflags: -C target-feature=+crt-static, suffix: .exe }
          - { name: macos-arm64, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable
      - run: pip install maturin==1.17.1 ziglang==0.17.1
      - run: maturin build --release --locked --out dist ${{ matrix.options }}
      - name: Install the wheel, and do the main job outside the checkout
        run: |
          pip install dist/*.whl
          cd "$(mktemp -d)"
          enrich init
          enrich --input keywords.csv --places places.csv
          enrich export --output results.xlsx
      - name: Take the plain binary out of the wheel
        run: |
          python -m zipfile --extract dist/*.whl wheel
          cp wheel/*.data/scripts/enrich${{ matrix.suffix }} dist/enrich-${{ matrix.name }}${{ matrix.suffix }}
          cp LICENSE CREDITS.md dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
