// Package importer stores things, flows, evidence and decisions from another system, and corrects them.
package importer

import (
	"context"
	"time"

	"stale/memory/internal/engine"
	"stale/memory/recall"
)

// Store is what this package needs of Postgres.
type Store interface {
	// SaveUpload also drops all but the owner's newest uploads.
	SaveUpload(ctx context.Context, upload Upload, files []UploadedFile, expires time.Time, keep int) error
	// UploadedFiles returns none for an upload that is unknown or has expired.
	UploadedFiles(ctx context.Context, upload Upload, now time.Time) ([]UploadedFile, error)
	DeleteUpload(ctx context.Context, upload Upload) error
	// Imports returns those before a revision, newest first.
	Imports(ctx context.Context, workspace string, before int64, limit int) ([]PastImport, error)
	// Mappings returns the one that was used last first.
	Mappings(ctx context.Context, workspace string) ([]Mapping, error)
	// SaveMapping also drops all but the newest mappings.
	SaveMapping(ctx context.Context, workspace string, mapping Mapping, now time.Time, keep int) error
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	store   Store
	recalls *recall.Service
	// largeImport has room for one.
	largeImport chan struct{}
}

func New(e *engine.Engine, store Store, recalls *recall.Service) *Service {
	return &Service{engine: e, store: store, recalls: recalls, largeImport: make(chan struct{}, 1)}
}
