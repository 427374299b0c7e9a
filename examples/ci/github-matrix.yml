# Spreads 1,000 seeds over four jobs, then merges them and applies the gates.
# The runners have Leadline's headless package installed.
name: simulate
on: [push]

jobs:
  seeds:
    runs-on: self-hosted
    strategy:
      matrix:
        seeds: [1-250, 251-500, 501-750, 751-1000]
    steps:
      - uses: actions/checkout@v4
      - run: leadline simulate examples/textbook-camera.toml --seeds ${{ matrix.seeds }} --output part-${{ matrix.seeds }}.json
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.seeds }}
          path: part-${{ matrix.seeds }}.json

  gates:
    needs: seeds
    runs-on: self-hosted
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          merge-multiple: true
      - run: leadline simulate --merge part-*.json --gate 'rmse_mm<2.5' --junit junit.xml --report report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: |
            junit.xml
            report.html
