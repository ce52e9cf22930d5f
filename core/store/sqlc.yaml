# `build/make queries` turns queries/*.sql into the Go files beside them.
version: "2"
sql:
  - engine: sqlite
    schema: [builtin.sql, migrations]
    queries: queries
    gen:
      go:
        package: queries
        out: queries
        emit_empty_slices: true
        emit_pointers_for_null_types: true
        initialisms: [id, url, usd]
        # Types such as task.Time are left to the store: database/sql allocates to scan into one, which slows a long list.
        overrides:
          - { column: "*.exit_code", go_type: { type: int, pointer: true }, nullable: true }
          - { column: "*.is_agent", go_type: bool }
          - { column: "*.scheduled", go_type: bool }
          - { column: "*.recurs", go_type: bool }
          - { column: "*.one_shot", go_type: bool }
          - { column: "*.follows", go_type: bool }
          - { column: "*.paused", go_type: bool }
          - { column: "*.needs_approval", go_type: bool }
          - { column: "*.unread", go_type: bool }
          - { column: "*.typed", go_type: bool }
          - { column: "*.denied", go_type: bool }
