package oddity

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/trust"
)

const (
	sourcesAtOnce = 1000
	// maxAlike is how many sources are kept under one key. They are the oldest, so newcomers cannot crowd one out.
	maxAlike = 20
	// established is how many calls must have run on a sender's word for them to be nobody's look-alike.
	established = 3
)

// directory finds the senders whose names are close to one. It holds only digests.
type directory struct {
	mu      sync.RWMutex
	through graph.SourceSeq
	byKey   map[digest][]graph.SourceSeq

	size atomic.Int64
}

// extendDirectory takes in the sources up to last. Only the holder of the index's turn may call it.
func (s *Service) extendDirectory(ctx context.Context, caller memory.Caller, x *index, last graph.SourceSeq) error {
	d := &x.directory
	for d.through < last {
		through := min(last, d.through+sourcesAtOnce)
		names := make([]string, through-d.through)
		err := s.readBeside(ctx, caller, x, func(v *engine.View) {
			for i := range names {
				source := d.through + graph.SourceSeq(i) + 1
				forgotten := int(last-source) >= s.recent && wasHeardOnce(v, source)
				if id := v.SourceID(source); isSender(id) && !forgotten {
					v.WithSourceText(source, func(text memory.SourceText) { names[i] = trust.OwnName(id, text.Name) })
				}
			}
		})
		if err != nil {
			return err
		}
		d.add(names)
	}
	return nil
}

// wasHeardOnce reports whether a source has said at most one thing, which was used at most once, and nobody has changed
// its trust. Long afterwards, nobody gains by imitating it.
func wasHeardOnce(v *engine.View, source graph.SourceSeq) bool {
	said := v.VersionsOf(source)
	if len(said) > 1 || len(v.MarksOnSource(source)) > 0 {
		return false
	}
	uses := 0
	for _, fact := range said {
		for range v.Children(fact) {
			if uses++; uses > 1 {
				return false
			}
		}
	}
	return true
}

// add takes in the names of the next few sources. An empty one is no sender's.
func (d *directory) add(names []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byKey == nil {
		d.byKey = map[digest][]graph.SourceSeq{}
	}
	for _, name := range names {
		d.through++
		if name == "" {
			continue
		}
		for _, key := range identityOf(name).keys() {
			if len(d.byKey[key]) < maxAlike {
				const perKey = 56
				d.byKey[key] = append(d.byKey[key], d.through)
				d.size.Add(perKey)
			}
		}
	}
}

// near returns the other sources that may look like a sender, oldest first.
func (d *directory) near(s sender) (near []graph.SourceSeq) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	for _, key := range s.keys() {
		near = append(near, d.byKey[key]...)
	}
	return slices.DeleteFunc(lists.SortedSet(near), func(other graph.SourceSeq) bool { return other == s.source })
}

// namesake is a source that a sender may be imitating.
type namesake struct {
	identity

	source *memory.Source
}

// findLookAlikes adds a finding for each sender who looks like a better known one.
func (s *Service) findLookAlikes(ctx context.Context, caller memory.Caller, x *index, all []*comparison) error {
	near := map[graph.SourceSeq][]graph.SourceSeq{}
	namesakes := map[graph.SourceSeq]*namesake{}
	for _, c := range all {
		for _, from := range c.senders {
			if _, known := near[from.source]; !known {
				near[from.source] = x.directory.near(from)
			}
			for _, other := range near[from.source] {
				namesakes[other] = nil
			}
		}
	}
	if len(namesakes) == 0 {
		return nil
	}
	// The names are read again, since one may have been erased after it was indexed.
	err := s.readBeside(ctx, caller, x, func(v *engine.View) {
		for source := range namesakes {
			namesakes[source] = &namesake{source: v.ShowSource(source)}
		}
	})
	if err != nil {
		return err
	}
	for _, other := range namesakes {
		other.identity = identityOf(trust.OwnName(other.source.ID, other.source.Name))
	}
	x.history.mu.RLock()
	defer x.history.mu.RUnlock()
	for _, c := range all {
		for _, from := range c.senders {
			c.findLookAlike(from, near[from.source], namesakes)
		}
	}
	return nil
}

func (c *comparison) findLookAlike(from sender, near []graph.SourceSeq, namesakes map[graph.SourceSeq]*namesake) {
	own := len(c.earlier(c.bySender[from.source]))
	if own >= established {
		return
	}
	for _, source := range near {
		other := namesakes[source]
		ran := len(c.earlier(c.bySender[source]))
		isDisgraced := other.source.Quarantined || ran == 0 && c.happened(c.rejectedSenders[source])
		isBetterKnown := ran > own || ran == own && source < from.source
		if (other.source.Trust == memory.Trusted || isBetterKnown && !isDisgraced) && from.looksLike(other.identity) {
			c.report.Findings = append(c.report.Findings, Finding{
				Kind:     LookAlike,
				Sentence: lookAlikeSentence,
				This:     Side{Text: from.name, SourceID: from.sourceID},
				Other:    Side{Text: other.name, SourceID: other.source.ID},
			})
			return
		}
	}
}
