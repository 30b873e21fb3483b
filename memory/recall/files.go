package recall

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"stale/memory/recall/policy"
)

// recallFileBudget bounds the stored size of the files that are kept open.
const recallFileBudget = 64 << 20

// recallFiles keeps the files last read, by edition, since a large one takes a second to open.
type recallFiles struct {
	mu    sync.Mutex
	open  *simplelru.LRU[string, openRecallFile]
	bytes int
}

type openRecallFile struct {
	*policy.File

	bytes int
}

func newRecallFiles() *recallFiles {
	const most = 1000
	files := &recallFiles{}
	files.open, _ = simplelru.NewLRU(most, func(_ string, file openRecallFile) { files.bytes -= file.bytes })
	return files
}

func (f *recallFiles) get(edition string) *policy.File {
	f.mu.Lock()
	defer f.mu.Unlock()
	file, _ := f.open.Get(edition)
	return file.File
}

func (f *recallFiles) keep(edition string, file *policy.File, documents Documents) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open.Remove(edition)
	kept := openRecallFile{file, len(documents.Case) + len(documents.Findings)}
	f.open.Add(edition, kept)
	for f.bytes += kept.bytes; f.bytes > recallFileBudget && f.open.Len() > 1; {
		f.open.RemoveOldest()
	}
}

// recallFile opens the edition that a record names, or fails with ErrMoved.
func (s *Service) recallFile(ctx context.Context, record *Record) (*policy.File, error) {
	if file := s.recallFiles.get(record.Edition); file != nil {
		return file, nil
	}
	documents, err := s.store.RecallDocuments(ctx, record.Workspace, record.ID)
	if err != nil {
		return nil, err
	}
	if documents.edition() != record.Edition {
		return nil, ErrMoved
	}
	c, err := documents.openCase()
	var findings policy.Findings
	if err := errors.Join(err, json.Unmarshal(documents.Findings, &findings)); err != nil {
		return nil, err
	}
	file := policy.NewFile(c, findings)
	s.recallFiles.keep(record.Edition, file, documents)
	return file, nil
}

func (p Documents) openCase() (*policy.Case, error) {
	c := &policy.Case{}
	err := json.Unmarshal(p.Case, c)
	c.Index()
	return c, err
}
