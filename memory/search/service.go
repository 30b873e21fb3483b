// Package search ranks versions by their words and their meaning, and computes their vectors in the background.
//
// Words and the signs of vectors are in an index in the process, which gives a rough order. The vectors themselves
// are in Postgres, and settle the order of the best.
package search

import (
	"context"

	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/meaning"
)

// Embedding is a version's vector as it is stored. Both parts are empty if the version has no text to be found by.
type Embedding struct {
	Version       graph.Seq
	Signs, Vector []byte
}

// Backlog is a workspace in which some of the versions wait for their vectors.
type Backlog struct {
	Workspace string
	Versions  graph.Seq
}

// Store is what this package needs of Postgres.
type Store interface {
	// Backlogs returns the workspaces in which a version waits for its vector.
	Backlogs(ctx context.Context) ([]Backlog, error)
	// ExtendEmbeddings stores what next returns for the versions after those that are done, and counts them. It does
	// nothing while another server is at it, and it never brings back a vector that was erased.
	ExtendEmbeddings(ctx context.Context, workspace string, next func(after graph.Seq) ([]Embedding, error)) (int, error)
	// Signs returns those of each version after one and up to another, as far as they are done.
	Signs(ctx context.Context, workspace string, after, through graph.Seq) ([][]byte, error)
	// Vectors answers in the order of versions. One that is not there is empty.
	Vectors(ctx context.Context, workspace string, versions []graph.Seq) ([][]byte, error)
}

// Service is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
	// models is nil if Stale runs on words alone.
	models *meaning.Models
}

func New(e *engine.Engine, store Store, models *meaning.Models) *Service {
	return &Service{engine: e, store: store, models: models}
}
