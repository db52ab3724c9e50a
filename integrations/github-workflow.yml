# Copy to .github/workflows/cuport.yml, and name the repository that you take cuport from.
name: cuport
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: OWNER/cuport@main
        with:
          paths: .
