# .github/workflows/golden.yml, for a repository with scenes/, golden/, and ombra's source in third_party/ombra.
name: golden
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: sudo apt-get update && sudo apt-get install -y libstb-dev
      - run: make -j -C third_party/ombra
      - run: >
          third_party/ombra/build/ombra check scenes golden
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --report ombra-failures/report.html
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: ombra-failures-${{ matrix.shard }}
          path: ombra-failures
