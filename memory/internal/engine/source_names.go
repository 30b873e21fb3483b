package engine

import (
	"bytes"
	"context"
	"iter"
	"slices"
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
	// These let a search pass over most blocks. Ids are often random, and would fill a set that they shared with names.
	inIDs, inNames triples
}

func (n *sourceNames) Bytes() int64 { return n.size.Load() }

// NamedSources is the set of sources whose name or id contains some text.
type NamedSources struct {
	// part is empty if the set has every source.
	part   []byte
	blocks []*nameBlock
	// also narrows the set, unless it is nil.
	also func(graph.SourceSeq) bool
}

// Where keeps only the wanted ones.
func (n NamedSources) Where(wanted func(graph.SourceSeq) bool) NamedSources {
	n.also = wanted
	return n
}

// SourcesNamed finds text in any letter case. Every source has a blank one.
func (e *Engine) SourcesNamed(ctx context.Context, caller memory.Caller, text string) (NamedSources, error) {
	var found NamedSources
	if memory.IsBlank(text) {
		return found, nil
	}
	found.part = []byte(strings.ToLower(strings.TrimSpace(text)))
	var names *sourceNames
	err := e.ReadThen(ctx, caller, func(v *View) error {
		names = Beside[sourceNames](v)
		return nil
	}, func(v *View) error {
		names.mu.Lock()
		defer names.mu.Unlock()
		err := names.extend(ctx, v)
		found.blocks = slices.Clone(names.blocks)
		if last := len(found.blocks) - 1; last >= 0 {
			// Only the last block is still added to.
			found.blocks[last] = new(*found.blocks[last])
		}
		return err
	})
	return found, err
}

func (n NamedSources) Has(source graph.SourceSeq) bool {
	return n.hasName(source) && (n.also == nil || n.also(source))
}

func (n NamedSources) hasName(source graph.SourceSeq) bool {
	if len(n.part) == 0 {
		return true
	}
	block, place := int(source-1)/blockSize, int(source-1)%blockSize
	return source > 0 && block < len(n.blocks) && place < len(n.blocks[block].ends) &&
		bytes.Contains(n.blocks[block].textOf(place), n.part)
}

// NewestFirst yields those up to last.
func (n NamedSources) NewestFirst(last graph.SourceSeq) iter.Seq[graph.SourceSeq] {
	return func(yield func(graph.SourceSeq) bool) {
		for source := last; source > 0; source-- {
			if n.endsBlockWithNone(source) {
				source -= blockSize - 1
			} else if n.Has(source) && !yield(source) {
				return
			}
		}
	}
}

// endsBlockWithNone reports whether a source is the last of a block that has no member of the set.
func (n NamedSources) endsBlockWithNone(source graph.SourceSeq) bool {
	block := int(source-1) / blockSize
	return source%blockSize == 0 && block < len(n.blocks) && !n.blocks[block].mayHold(n.part)
}

func (b *nameBlock) textOf(place int) []byte {
	if place == 0 {
		return b.text[:b.ends[0]]
	}
	return b.text[b.ends[place-1]:b.ends[place]]
}

func (b *nameBlock) mayHold(part []byte) bool {
	return (b.inNames.mayHold(part) || b.inIDs.mayHold(part)) && bytes.Contains(b.text, part)
}

func (n *sourceNames) extend(ctx context.Context, v *View) error {
	graphs, workspace := v.engine.graphs, v.Caller.WorkspaceID
	for n.count < v.position.Sources {
		after := n.count
		through := min(after+namesAtOnce, v.position.Sources)
		from, to := graph.Counts{Sources: after}, graph.Counts{Sources: through}
		records, err := graphs.PackedRecords(ctx, workspace, v.position, from, to)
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

func (n *sourceNames) add(id, name string) {
	if n.count%blockSize == 0 {
		n.blocks = append(n.blocks, &nameBlock{})
	}
	block := n.blocks[len(n.blocks)-1]
	id, name = strings.ToLower(id), strings.ToLower(name)
	block.text = append(block.text, id+"\x00"+name...)
	block.ends = append(block.ends, int32(len(block.text)))
	block.inIDs.add([]byte(id))
	block.inNames.add([]byte(name))
	n.count++
	const perSource = 24
	n.size.Add(int64(len(id) + len(name) + perSource))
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
