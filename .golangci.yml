version: "2"

run:
  build-tags: [desktop, webdriver, wine, e2e]
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        core:
          files: ["**/core/**"]
          deny:
            - { pkg: errand/tray, desc: core must run without a desktop }
            - { pkg: errand/ui, desc: core must run without a desktop }
            - { pkg: fyne.io/systray, desc: core must run without a desktop }
            - { pkg: github.com/webview, desc: core must run without a desktop }
        pure:
          files: ["**/core/message/*.go", "**/core/outcome/*.go", "**/core/task/*.go", "**/core/settings/*.go", "**/core/queue/*.go", "**/core/report/*.go", "**/core/ops/*.go", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: syscall, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
            - { pkg: errand/core/host, desc: this package does no I/O }
            - { pkg: errand/core/store, desc: this package does no I/O }
        below-the-engine:
          files: ["**/core/runner/**", "**/core/workcopy/**", "**/core/sandbox/**", "**/core/goal/**", "**/core/supervisor/**"]
          deny:
            - { pkg: errand/core/store, desc: slow work reaches the database only through the engine }
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
