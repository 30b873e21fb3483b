package importer

import (
	"context"
	"runtime/debug"
	"strings"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// mappingsKept is how many mappings a workspace remembers. The one that was used longest ago goes first.
const mappingsKept = 200

// Mapping is how a sheet was read when it was last imported.
type Mapping struct {
	// Headings is a digest of the sheet's headings, and Name one of its name without any numbers.
	Headings string `json:"-"`
	Name     string `json:"-"`

	Kind memory.ImportFile `json:"kind,omitzero"`
	// Columns and Values give each field's headings, or else its text.
	Columns   map[string][]string `json:"columns,omitempty"`
	Values    map[string]string   `json:"values,omitempty"`
	DateOrder calendar.Order      `json:"date_order,omitzero"`
}

// Background is what reading a sheet needs to know of the workspace.
type Background struct {
	Packs    policy.Packs
	TimeZone string
	// Mappings has the one that was used last first.
	Mappings []Mapping
	// CommaCodes holds the ids of the things that have a comma in them, in lower case. Such a cell is not a list.
	CommaCodes map[string]bool
}

func (s *Service) Background(ctx context.Context, caller memory.Caller) (*Background, error) {
	if err := MayImport(caller); err != nil {
		return nil, err
	}
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil {
		return nil, err
	}
	mappings, err := s.store.Mappings(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Background, error) {
		codes := map[string]bool{}
		for thing := range v.Things() {
			if id := v.ThingID(thing); strings.ContainsAny(id, ",;|") {
				codes[strings.ToLower(id)] = true
			}
		}
		return &Background{s.recalls.Packs(), settings.TimeZone, mappings, codes}, nil
	})
}

// Remember keeps the mappings for the next files with the same headings.
func (s *Service) Remember(ctx context.Context, caller memory.Caller, mappings []Mapping) error {
	if err := MayImport(caller); err != nil {
		return err
	}
	for _, mapping := range mappings {
		if err := s.store.SaveMapping(ctx, caller.WorkspaceID, mapping, s.engine.Now(), mappingsKept); err != nil {
			return err
		}
	}
	return nil
}

// Queue waits until this process is reading no other large files, and returns the function that ends the turn.
// An import at the limits needs most of the memory that a server may use.
func (s *Service) Queue(ctx context.Context, files []UploadedFile) (done func(), err error) {
	const small, huge = 256 << 10, 4 << 20
	size := 0
	for _, file := range files {
		size += len(file.Data)
	}
	if size <= small {
		return func() {}, nil
	}
	select {
	case s.largeImport <- struct{}{}:
		return func() {
			if size > huge {
				// The next import would otherwise start on top of this one's garbage.
				debug.FreeOSMemory()
			}
			<-s.largeImport
		}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
