// Package importer stores things, flows, evidence and decisions from another system.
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
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	store   Store
	recalls *recall.Service
}

func New(e *engine.Engine, store Store, recalls *recall.Service) *Service {
	return &Service{engine: e, store: store, recalls: recalls}
}
