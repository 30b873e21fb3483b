version: "2"

run:
  tests: true
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - gosec
    - misspell
    - nilerr
    - noctx
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - stale/memory/memorytest.Refused # it has checked the refusal that it returns
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # every integer conversion
    depguard:
      rules:
        memory:
          files: ["${base-path}/memory/**", "!$test", "!**/memorytest/**", "!**/mailertest/**"]
          deny:
            - { pkg: stale/db, desc: memory declares the store interfaces that db implements }
            - { pkg: stale/migrations, desc: memory knows no SQL }
            - { pkg: stale/handlers, desc: "handlers call memory, never the reverse" }
            - { pkg: stale/views, desc: memory knows no pages }
            - { pkg: stale/static, desc: memory knows no pages }
            - { pkg: github.com/labstack/echo, desc: HTTP belongs in handlers }
            - { pkg: github.com/a-h/templ, desc: pages belong in views }
            - { pkg: github.com/jackc/pgx, desc: SQL belongs in db }
            - { pkg: github.com/FalkorDB, desc: Cypher belongs in db }
            - { pkg: github.com/redis, desc: Cypher belongs in db }
        # The packages under memory form layers. Each rule denies one package to all that come before it.
        types:
          files: ["${base-path}/memory/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, stale/memory/graph, stale/memory/lists, stale/memory/calendar, github.com/dustin/go-humanize, github.com/go-json-experiment/json]
        graph:
          files: ["${base-path}/memory/graph/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        before-settings:
          files: ["${base-path}/memory/{ledger,internal}/**", "!$test"]
          deny: [{ pkg: stale/memory/settings, desc: it comes later in docs/architecture.md }]
        before-trust:
          files: ["${base-path}/memory/{ledger,internal,settings}/**", "!$test"]
          deny: [{ pkg: stale/memory/trust, desc: it comes later in docs/architecture.md }]
        before-tools:
          files: ["${base-path}/memory/{ledger,internal,settings,trust}/**", "!$test"]
          deny: [{ pkg: stale/memory/tools, desc: it comes later in docs/architecture.md }]
        before-nodes:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools}/**", "!$test"]
          deny: [{ pkg: stale/memory/nodes, desc: it comes later in docs/architecture.md }]
        before-repair:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes}/**", "!$test"]
          deny: [{ pkg: stale/memory/repair, desc: it comes later in docs/architecture.md }]
        before-firewall:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair}/**", "!$test"]
          deny: [{ pkg: stale/memory/firewall, desc: it comes later in docs/architecture.md }]
        before-controls:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,omissions}/**", "!$test"]
          deny: [{ pkg: stale/memory/controls, desc: it comes later in docs/architecture.md }]
        before-runs:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions}/**", "!$test"]
          deny: [{ pkg: stale/memory/runs, desc: it comes later in docs/architecture.md }]
        before-oddity:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs}/**", "!$test"]
          deny: [{ pkg: stale/memory/oddity, desc: it comes later in docs/architecture.md }]
        before-routine:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity}/**", "!$test"]
          deny: [{ pkg: stale/memory/routine, desc: it comes later in docs/architecture.md }]
        before-reconcile:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine}/**", "!$test"]
          deny: [{ pkg: stale/memory/reconcile, desc: it comes later in docs/architecture.md }]
        before-review:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile}/**", "!$test"]
          deny: [{ pkg: stale/memory/review, desc: it comes later in docs/architecture.md }]
        before-recall:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile,review}/**", "!$test"]
          deny: [{ pkg: stale/memory/recall, desc: it comes later in docs/architecture.md }]
        before-importer:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile,review,recall}/**", "!$test"]
          deny: [{ pkg: stale/memory/importer, desc: it comes later in docs/architecture.md }]
        before-things:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile,review,recall,importer}/**", "!$test"]
          deny: [{ pkg: stale/memory/things, desc: it comes later in docs/architecture.md }]
        before-erase:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile,review,recall,importer,things}/**", "!$test"]
          deny: [{ pkg: stale/memory/erase, desc: it comes later in docs/architecture.md }]
        before-reports:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile,review,recall,importer,things,erase}/**", "!$test"]
          deny: [{ pkg: stale/memory/reports, desc: it comes later in docs/architecture.md }]
        before-services:
          files: ["${base-path}/memory/{ledger,internal,settings,trust,tools,nodes,repair,firewall,controls,omissions,runs,oddity,routine,reconcile,review,recall,importer,things,erase,reports}/**", "!$test"]
          deny: [{ pkg: stale/memory/services, desc: it comes later in docs/architecture.md }]
        db:
          files: ["${base-path}/db/**", "!$test"]
          deny:
            - { pkg: stale/handlers, desc: db depends only on memory }
            - { pkg: stale/views, desc: db depends only on memory }
            - { pkg: stale/static, desc: db depends only on memory }
        views:
          files: ["${base-path}/views/**", "!$test"]
          deny:
            - { pkg: stale/handlers, desc: "handlers render views, never the reverse" }
        doors:
          files: ["${base-path}/handlers/**", "${base-path}/views/**", "!$test", "!**/handlertest/**"]
          deny:
            - { pkg: stale/db, desc: reach the stores through memory }
            - { pkg: github.com/jackc/pgx, desc: SQL belongs in db }
            - { pkg: github.com/FalkorDB, desc: Cypher belongs in db }
            - { pkg: github.com/redis, desc: Cypher belongs in db }
  exclusions:
    presets:
      - comments
      - std-error-handling
    rules:
      # Running programs and opening files by computed paths is what these are for.
      - path: ^db/(embedded|dbtest)/|_test\.go$
        linters: [gosec]
        text: ^G(204|304|702|703)
      # Tests draw from a seeded generator, so that a failure can be repeated.
      - path: _test\.go$
        linters: [gosec]
        text: ^G404

formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 1
      reformat-tags: false
      chain-split-dots: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
