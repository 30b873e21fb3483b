// Package migrations holds the numbered SQL that builds the Postgres schema.
package migrations

import "embed"

//go:embed *.sql
var Files embed.FS
