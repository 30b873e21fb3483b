package main

import (
	"stale/memory/ingest/claims"
	"stale/memory/ingest/files"
)

// ModelFlags choose what reads messages and files.
type ModelFlags struct{}

func (ModelFlags) Readers() (claims.Reader, files.Reader, error) {
	return claims.Rules{}, files.Reader{}, nil
}
