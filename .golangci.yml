version: "2"

run:
  build-tags: [desktop, webdriver, wine, ntfy, wayland, packages, e2e]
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
    - forbidigo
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
          files: ["**/core/message/*.go", "**/core/task/*.go", "**/core/settings/*.go", "**/core/schedule/*.go", "**/core/timetable/*.go", "**/core/budget/*.go", "**/core/chain/*.go", "**/core/item/*.go", "**/core/ending/*.go", "**/core/queue/*.go", "**/core/power/*.go", "**/core/outcome/*.go", "**/core/report/*.go", "**/core/receiver/*.go", "**/core/ops/*.go", "**/core/warn/*.go", "**/core/patch/*.go", "**/core/project/*.go", "**/core/schema/*.go", "!$test"]
          deny:
            - { pkg: os, desc: &pure this package does no I/O }
            - { pkg: syscall, desc: *pure }
            - { pkg: net/http, desc: *pure }
            - { pkg: golang.org/x/sys, desc: *pure }
            - { pkg: errand/core/host, desc: *pure }
            - { pkg: errand/core/reach, desc: *pure }
            - { pkg: errand/core/store, desc: *pure }
            - { pkg: errand/core/sandbox, desc: *pure }
            - { pkg: errand/core/supervisor, desc: *pure }
            - { pkg: errand/core/workcopy, desc: *pure }
            - { pkg: errand/core/round, desc: *pure }
            - { pkg: errand/core/runner, desc: *pure }
        front:
          list-mode: strict # another import would put it behind most of the program's set-up
          files: ["**/core/front/**", "**/core/host/layout/**", "!$test"]
          allow: [errors$, io$, os$, slices$, strconv$, syscall$, unsafe$, errand/core/front$, errand/core/host/layout$]
        ways-in:
          files: ["**/core/api/**", "**/core/cli/**", "**/core/mcp/**", "**/core/taskfile/**", "**/core/importer/**", "!$test"]
          deny:
            - { pkg: errand/core/service, desc: &ways-in a way in only translates to operations }
            - { pkg: errand/core/engine, desc: *ways-in }
            - { pkg: errand/core/queue, desc: *ways-in }
            - { pkg: errand/core/outcome, desc: *ways-in }
            - { pkg: errand/core/runner, desc: *ways-in }
            - { pkg: errand/core/landing, desc: *ways-in }
            - { pkg: errand/core/store, desc: *ways-in }
            - { pkg: errand/core/supervisor, desc: *ways-in }
            - { pkg: errand/core/workcopy, desc: *ways-in }
        below-the-service:
          files: ["**/core/engine/**", "**/core/notify/**", "**/core/upkeep/**", "**/core/store/**", "**/core/runner/**", "**/core/landing/**", "!$test"]
          deny:
            - { pkg: errand/core/app, desc: &below-the-service requests go from a way in to the service and on down }
            - { pkg: errand/core/api, desc: *below-the-service }
            - { pkg: errand/core/cli, desc: *below-the-service }
            - { pkg: errand/core/mcp, desc: *below-the-service }
            - { pkg: errand/core/importer, desc: *below-the-service }
            - { pkg: errand/core/service, desc: *below-the-service }
        planning:
          files: ["**/core/engine/change/*.go", "**/core/engine/work/*.go", "**/core/engine/runs/*.go", "**/core/engine/due/*.go", "**/core/engine/polls/*.go", "**/core/engine/signin/*.go", "**/core/engine/sleep/*.go", "**/core/engine/dispatch/*.go", "**/core/engine/tasks/*.go", "!$test"]
          deny:
            - { pkg: os/exec, desc: &planning a change only plans and the engine acts }
            - { pkg: net/http, desc: *planning }
            - { pkg: errand/core/upkeep, desc: *planning }
            - { pkg: errand/core/supervisor, desc: *planning }
        below-the-engine:
          files: ["**/core/runner/**", "**/core/round/**", "**/core/agent/**", "**/core/workcopy/**", "**/core/sandbox/**", "**/core/supervisor/**", "!$test"]
          deny:
            - { pkg: errand/core/engine, desc: &below-the-engine slow work reaches the database only through the engine }
            - { pkg: errand/core/store, desc: *below-the-engine }
            - { pkg: errand/core/queue, desc: *below-the-engine }
            - { pkg: errand/core/upkeep, desc: *below-the-engine }
            - { pkg: errand/core/notify, desc: *below-the-engine }
            - { pkg: errand/core/service, desc: *below-the-engine }
        below-the-runner:
          files: ["**/core/round/**", "**/core/agent/**", "**/core/workcopy/**", "**/core/sandbox/**", "**/core/supervisor/**", "**/core/store/**", "!$test"]
          deny:
            - { pkg: errand/core/runner, desc: &below-the-runner the runner calls this package and is not called by it }
            - { pkg: errand/core/landing, desc: *below-the-runner }
        supervisor:
          files: ["**/core/supervisor/**", "!$test"]
          deny:
            - { pkg: errand/core/agent, desc: &supervisor a supervisor knows processes and nothing of what they are for }
            - { pkg: errand/core/outcome, desc: *supervisor }
            - { pkg: errand/core/sandbox, desc: *supervisor }
            - { pkg: errand/core/workcopy, desc: *supervisor }
    forbidigo:
      forbid:
        - { pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|NewTimer|NewTicker|Local)$', msg: what decides is given the time and the zone }
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [modernize], path: _test\.go, text: stringsbuilder } # a test's few lines read better with +=
      - { linters: [forbidigo], path-except: core/(budget|chain|ending|engine/(change|dispatch|due|polls|runs|signin|sleep|tasks|work)|item|outcome|patch|power|project|queue|receiver|report|settings|timetable|warn)/ }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
