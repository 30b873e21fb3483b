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
          files: ["${base-path}/memory/**", "!$test", "!**/memorytest/**"]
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

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
