version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam, wastedassign]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
