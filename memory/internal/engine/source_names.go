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
	// Copying one long text as it grew would stall the whole process.
	blocks []*nameBlock
	count  graph.SourceSeq
	size   atomic.Int64
}

// nameBlock holds up to blockSize sources.
type nameBlock struct {
	// text holds the id and name of each in lower case, with a NUL between them, which no search can hold.
	text []byte
	// ends holds where each ends in text.
	ends []int32
	// triples lets a search pass over most blocks.
	triples triples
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
	for n.count < v.position.Sources {
		after := n.count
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
	}
	return nil
}

// containing has a flag for each source, by its number.
func (n *sourceNames) containing(part []byte) []bool {
	found := make([]bool, n.count+1)
	for i, block := range n.blocks {
		if !block.triples.mayHold(part) {
			continue
		}
		var start int32
		for place, end := range block.ends {
			found[i*blockSize+place+1] = bytes.Contains(block.text[start:end], part)
			start = end
		}
	}
	return found
}

func (n *sourceNames) add(id, name string) {
	if n.count%blockSize == 0 {
		n.blocks = append(n.blocks, &nameBlock{})
	}
	block := n.blocks[len(n.blocks)-1]
	start := len(block.text)
	block.text = append(block.text, strings.ToLower(id+"\x00"+name)...)
	block.ends = append(block.ends, int32(len(block.text)))
	block.triples.add(block.text[start:])
	n.count++
	const perSource = 16
	n.size.Add(int64(len(block.text) - start + perSource))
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
