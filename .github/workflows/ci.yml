name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: .ci/run

  charts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - name: Regenerate the charts
        run: cargo run --release --locked -- run scenarios --out fresh
      - name: Say what moved
        run: target/release/hitcurve diff reports fresh >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
      - uses: actions/upload-artifact@v4
        with:
          name: reports
          path: fresh
