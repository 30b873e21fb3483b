version: "2"
sql:
  - engine: postgresql
    schema: ../../migrations
    queries: queries
    gen:
      go:
        package: queries
        out: queries
        sql_package: pgx/v5
        omit_unused_structs: true
        initialisms: [id, url]
        overrides:
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: {import: time, type: Time, pointer: true}
          - column: "*.role"
            go_type: stale/memory.Role
