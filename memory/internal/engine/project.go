package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/fulltext"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// A patch holds FalkorDB's write lock while it runs, so each is kept to some tens of
// milliseconds. Weight is roughly bytes.
const (
	patchWeight  = 1 << 20
	recordWeight = 400
	edgeWeight   = 100
)

// projector turns entries into patches: many small entries share one, and a large entry
// spans several. It skips what the graph already has, so an interrupted entry resumes.
type projector struct {
	apply func(ledger.Patch) error
	patch ledger.Patch
	// weight is that of the patch so far, which is sent off once it reaches limit.
	weight, limit int
	// applying holds the patch before this one, which is applied while this one is made.
	applying errgroup.Group
}

func newProjector(at ledger.Position, apply func(ledger.Patch) error) *projector {
	return &projector{apply: apply, patch: ledger.Patch{From: at, To: at}, limit: patchWeight}
}

func (e *Engine) projector(ctx context.Context, workspace string, at ledger.Position) *projector {
	return newProjector(at, func(patch ledger.Patch) error {
		if err := e.graphs.Apply(ctx, workspace, patch); err != nil {
			return err
		}
		return e.graphs.Settle(ctx, workspace, patch.From, patch.To)
	})
}

// project applies all the entries that feed passes to add, and returns the position that they lead to.
func (p *projector) project(feed func(add func(*ledger.OpenEntry) error) error) (ledger.Position, error) {
	feedErr := feed(p.add)
	if err := cmp.Or(p.applying.Wait(), feedErr); err != nil {
		return p.patch.To, err
	}
	if p.patch.From == p.patch.To && p.weight == 0 {
		return p.patch.To, nil
	}
	return p.patch.To, p.apply(p.patch)
}

func (p *projector) add(entry *ledger.OpenEntry) error {
	to := &p.patch.To
	records := &p.patch.Records
	texts := &p.patch.Texts
	if to.Hash != entry.Previous || to.Partial != "" && to.Partial != entry.Hash {
		return fmt.Errorf("%w: its revision %d is not the ledger's", ledger.ErrGraphDamaged, to.Revision)
	}
	to.Partial = entry.Hash
	for i, source := range entry.Records.Sources {
		if source.Seq <= to.Sources {
			continue
		}
		if err := p.makeRoom(len(entry.Sources[i].URL)); err != nil {
			return err
		}
		records.Sources = append(records.Sources, source)
		texts.Sources = append(texts.Sources, entry.Sources[i])
		to.Sources = source.Seq
	}
	for i, thing := range entry.Records.Things {
		if thing.Seq <= to.Things {
			continue
		}
		if err := p.makeRoom(len(entry.Things[i].Name)); err != nil {
			return err
		}
		records.Things = append(records.Things, thing)
		texts.Things = append(texts.Things, entry.Things[i])
		to.Things = thing.Seq
	}
	for i, version := range entry.Records.Versions {
		if version.Seq <= to.Versions {
			continue
		}
		text := entry.Versions[i]
		if err := p.makeRoom(versionWeight(&version, &text)); err != nil {
			return err
		}
		records.Versions = append(records.Versions, version)
		texts.Versions = append(texts.Versions, text)
		to.Versions = version.Seq
		p.patch.Terms = append(p.patch.Terms, termsOf(version, text))
	}
	for _, mark := range entry.Records.Marks {
		if mark.Seq <= to.Marks {
			continue
		}
		if err := p.makeRoom(len(entry.Note)); err != nil {
			return err
		}
		records.Marks = append(records.Marks, mark)
		texts.Marks = append(texts.Marks, entry.MarkText(mark.Kind))
		to.Marks = mark.Seq
	}
	if len(entry.Erases.Sources)+len(entry.Erases.Versions) > 0 {
		to.Erased = entry.Revision
	}
	if err := p.erase(entry.Erases); err != nil {
		return err
	}
	if to.Counts != entry.Totals.Counts {
		return fmt.Errorf("%w: it counts records that revision %d does not have", ledger.ErrGraphDamaged, entry.Revision)
	}
	to.Revision = entry.Revision
	to.Hash = entry.Hash
	to.Partial = ""
	return nil
}

// termsOf returns a version's search terms. Nobody searches for the records and exposures that Stale traced.
func termsOf(version graph.Version, text memory.NodeText) []string {
	if version.Traced && version.Kind != graph.Action {
		return nil
	}
	terms, overflow := fulltext.TermsOfNode(text)
	return slices.Concat(terms, fulltext.IdentifierTerms(text), overflow)
}

// versionWeight counts searchable text twice, since it is also sent as terms.
func versionWeight(version *graph.Version, text *memory.NodeText) int {
	edges := len(version.Parents) + len(version.RelevanceOrEmpty().About)
	searchable := len(text.Content) + len(text.Quote) + len(text.Payload)
	return edgeWeight*edges + 2*searchable + len(text.Note) + len(text.Trace)
}

// makeRoom counts one more record in the patch. If the patch is full, it first sends it off and starts another.
func (p *projector) makeRoom(weight int) error {
	if p.weight >= p.limit {
		if err := p.applying.Wait(); err != nil {
			return err
		}
		full := p.patch
		p.patch = ledger.Patch{From: full.To, To: full.To}
		p.weight = 0
		p.applying.Go(func() (err error) {
			defer memory.RecoverInto(&err)
			return p.apply(full)
		})
	}
	p.weight += recordWeight + weight
	return nil
}

// erase adds an entry's erasure to the patches. Doing it twice does no harm, so an interrupted one starts again.
func (p *projector) erase(e ledger.Erasure) error {
	if err := eraseEach(p, e.Sources, &p.patch.Erase.Sources); err != nil {
		return err
	}
	if err := eraseEach(p, e.Versions, &p.patch.Erase.Versions); err != nil {
		return err
	}
	if err := eraseEach(p, e.Things, &p.patch.Erase.Things); err != nil {
		return err
	}
	shortened := lists.Map(e.Reasons, func(left ledger.Remainder) graph.Seq { return left.Version })
	if err := eraseEach(p, shortened, &p.patch.EraseNotes); err != nil {
		return err
	}
	return eraseEach(p, e.Marks, &p.patch.Erase.Marks)
}

func eraseEach[T any](p *projector, records []T, inPatch *[]T) error {
	for _, record := range records {
		if err := p.makeRoom(0); err != nil {
			return err
		}
		*inPatch = append(*inPatch, record)
	}
	return nil
}
