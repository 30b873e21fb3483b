package engine

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// namesAtOnce is how many sources are read between looks at whether the request is still wanted.
const namesAtOnce = 2 * ledger.PackSize

// sourceNames lies beside the snapshot. Searching it is a hundred times quicker than having FalkorDB visit each source.
type sourceNames struct {
	mu sync.Mutex
	// text holds the id and name of each source in lower case, with a NUL between them, which no search can hold.
	text []byte
	// ends holds where each source ends in text.
	ends []int
	// blocks lets a search pass over most sources.
	blocks []triples
	size   atomic.Int64
}

func (n *sourceNames) Bytes() int64 { return n.size.Load() }

// SourcesNamed returns a test for the sources whose name or id contains text, in any letter case. All pass if it is
// blank.
func (e *Engine) SourcesNamed(
	ctx context.Context, caller memory.Caller, text string,
) (func(graph.SourceSeq) bool, error) {
	if memory.IsBlank(text) {
		return func(graph.SourceSeq) bool { return true }, nil
	}
	var names *sourceNames
	var found []bool
	err := e.ReadThen(ctx, caller, func(v *View) error {
		names = Beside[sourceNames](v)
		return nil
	}, func(v *View) error {
		names.mu.Lock()
		defer names.mu.Unlock()
		if err := names.extend(ctx, v); err != nil {
			return err
		}
		found = names.containing([]byte(strings.ToLower(strings.TrimSpace(text))))
		return nil
	})
	return func(s graph.SourceSeq) bool { return int(s) < len(found) && found[s] }, err
}

func (n *sourceNames) extend(ctx context.Context, v *View) error {
	graphs, workspace := v.engine.graphs, v.Caller.WorkspaceID
	for after := graph.SourceSeq(len(n.ends)); after < v.position.Sources; after = graph.SourceSeq(len(n.ends)) {
		through := min(after+namesAtOnce, v.position.Sources)
		records, err := graphs.PackedRecords(
			ctx,
			workspace,
			v.position,
			graph.Counts{Sources: after},
			graph.Counts{Sources: through},
		)
		if err != nil {
			return err
		}
		texts, err := graphs.Texts(ctx, workspace, v.position, ledger.Keys{Sources: ledger.Span(after, through)})
		if err != nil {
			return err
		}
		for i, source := range records.Sources {
			n.add(source.ID, texts.Sources[i].Name)
		}
		n.size.Store(int64(cap(n.text) + 16*cap(n.ends)))
	}
	return nil
}

// containing has a flag for each source, by its number.
func (n *sourceNames) containing(part []byte) []bool {
	found := make([]bool, len(n.ends)+1)
	for i := range n.blocks {
		if !n.blocks[i].mayHold(part) {
			continue
		}
		for source := i * blockSize; source < min((i+1)*blockSize, len(n.ends)); source++ {
			found[source+1] = bytes.Contains(n.nameOf(source), part)
		}
	}
	return found
}

// nameOf takes a position in ends.
func (n *sourceNames) nameOf(source int) []byte {
	if source == 0 {
		return n.text[:n.ends[0]]
	}
	return n.text[n.ends[source-1]:n.ends[source]]
}

func (n *sourceNames) add(id, name string) {
	if len(n.ends)%blockSize == 0 {
		n.blocks = append(n.blocks, triples{})
	}
	n.text = append(n.text, strings.ToLower(id+"\x00"+name)...)
	n.ends = append(n.ends, len(n.text))
	n.blocks[len(n.blocks)-1].add(n.nameOf(len(n.ends) - 1))
}

// blockSize is how many sources share a set of triples.
const blockSize = 256

// triples has a bit set for each run of three bytes in some texts. Different runs may share a bit.
type triples [256]uint64

func bitOf(run []byte) (word int, bit uint64) {
	const spread = 0x9E3779B1
	hash := (uint32(run[0])<<16 | uint32(run[1])<<8 | uint32(run[2])) * spread
	return int(hash >> 24), 1 << (hash >> 18 % 64)
}

func (t *triples) add(text []byte) {
	for ; len(text) >= 3; text = text[1:] {
		word, bit := bitOf(text)
		t[word] |= bit
	}
}

func (t *triples) mayHold(part []byte) bool {
	for ; len(part) >= 3; part = part[1:] {
		if word, bit := bitOf(part); t[word]&bit == 0 {
			return false
		}
	}
	return true
}
