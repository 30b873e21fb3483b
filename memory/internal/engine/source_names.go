package engine

import (
	"bytes"
	"context"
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
	// text holds the id and name of each source in lower case, with a NUL after each, which no search can hold.
	text []byte
	// ends holds where each source ends in text.
	ends []int
	size atomic.Int64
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
			n.text = append(n.text, strings.ToLower(source.ID+"\x00"+texts.Sources[i].Name+"\x00")...)
			n.ends = append(n.ends, len(n.text))
		}
		n.size.Store(int64(cap(n.text) + 8*cap(n.ends)))
	}
	return nil
}

// containing has a flag for each source, by its number.
func (n *sourceNames) containing(part []byte) []bool {
	found := make([]bool, len(n.ends)+1)
	for start, i := 0, 0; start < len(n.text); i++ {
		at := bytes.Index(n.text[start:], part)
		if at < 0 {
			break
		}
		if start+at >= n.ends[i] {
			i, _ = slices.BinarySearch(n.ends, start+at+1)
		}
		found[i+1] = true
		start = n.ends[i]
	}
	return found
}
