package importer

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// VerbImportUndone has the revision of the import as its subject. Its note says what was taken back.
const VerbImportUndone memory.Verb = "records.import_undone"

// PastImport is the ledger entry of an import.
type PastImport struct {
	Revision int64     `json:"revision"`
	At       time.Time `json:"at"`
	By       string    `json:"by"`
	Summary  string    `json:"summary"`
	Undone   bool      `json:"undone"`
}

type ImportList struct {
	Imports    []PastImport `json:"imports"`
	NextCursor string       `json:"next_cursor"`
}

// Imports lists them newest first.
func (s *Service) Imports(ctx context.Context, caller memory.Caller, in memory.Page) (*ImportList, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in)
	if err != nil {
		return nil, err
	}
	found, err := s.store.Imports(ctx, caller.WorkspaceID, cmp.Or(window.After, math.MaxInt64), window.Limit+1)
	list := &ImportList{Imports: lists.First(found, window.Limit)}
	if len(found) > window.Limit {
		list.NextCursor = paging.Cursor(found[window.Limit-1].Revision)
	}
	return list, err
}

type Undo struct {
	ID     string `json:"id"               jsonschema:"The revision of the import."`
	DryRun bool   `json:"dry_run,omitzero" jsonschema:"Report what would happen, and store nothing."`
}

// Undo takes an import back in a new entry. What it added is removed or retracted, and can be imported again. What it
// corrected is as it was before. Its sources stay, and so do the things that other records name.
func (s *Service) Undo(ctx context.Context, caller memory.Caller, in Undo) (*Imported, error) {
	if err := memory.Authorize(caller, memory.People("undo an import"), in); err != nil {
		return nil, err
	}
	return s.apply(ctx, caller, &Import{DryRun: in.DryRun}, func(m *run) error {
		var revision int64
		err := m.Unlocked(func() (err error) {
			revision, err = s.findImport(m.Ctx, caller, in.ID)
			return err
		})
		if err != nil {
			return err
		}
		m.corrects = true
		if err := m.undoNodes(revision); err != nil {
			return err
		}
		m.undoFlows(revision)
		if err := m.undoThings(revision); err != nil {
			return err
		}
		m.Record(VerbImportUndone, strconv.FormatInt(revision, 10), m.report.Changes(), m.report.Summary())
		return m.faults.Refusal(RowErrors{})
	})
}

// findImport returns the revision of an import that has not been undone.
func (s *Service) findImport(ctx context.Context, caller memory.Caller, id string) (int64, error) {
	revision, _ := strconv.ParseInt(id, 10, 62)
	found, err := s.store.Imports(ctx, caller.WorkspaceID, revision+1, 1)
	switch {
	case err != nil:
		return 0, err
	case len(found) == 0 || found[0].Revision != revision:
		return 0, memory.FieldErrorf(
			memory.NotFound,
			"id",
			"Revision %.40q is not an import. List the imports to find it.",
			id,
		)
	case found[0].Undone:
		return 0, memory.FieldErrorf(memory.Conflict, "id", "This import has been undone already.")
	default:
		return revision, nil
	}
}

func (m *run) marksOfImport(revision int64) iter.Seq[graph.Mark] {
	return acrossParts(m, revision, m.MarksAddedAt)
}

func (m *run) versionsOfImport(revision int64) iter.Seq[graph.Seq] {
	return acrossParts(m, revision, m.VersionsAddedAt)
}

// acrossParts yields what each entry of an import added.
func acrossParts[T any](m *run, revision int64, addedAt func(int64) []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, part := range m.PartsOf(revision) {
			for _, record := range addedAt(part) {
				m.Yield()
				if !yield(record) {
					return
				}
			}
		}
	}
}

func (m *run) undoNodes(revision int64) error {
	var revised []graph.Seq
	for s := range m.versionsOfImport(revision) {
		before := m.Version(s).Supersedes
		if before == 0 || m.isUnimported(before) && m.LastMark(before, graph.Unimported).Revision < revision {
			m.unimport(s)
		} else {
			revised = append(revised, s)
			m.wantText(before)
			m.wantText(s)
			m.wantText(m.Newest(s))
		}
		if err := m.fetchIfMany(); err != nil {
			return err
		}
	}
	if err := m.fetch(); err != nil {
		return err
	}
	for _, s := range revised {
		m.Yield()
		if m.Kind(s) == graph.Fact {
			m.restoreFact(s)
		} else {
			m.restoreDecision(s)
		}
	}
	return m.draftDecisions()
}

// unimport retracts a node that the import added. A fact that was replaced since by newer words keeps those.
func (m *run) unimport(added graph.Seq) {
	last := m.Newest(added)
	count := &m.report.Decisions
	if m.Kind(added) == graph.Fact {
		last = m.LastCopy(added)
		count = &m.report.Evidence
	}
	if m.isUnimported(last) {
		return
	}
	if m.Current(last) {
		m.AddMark(graph.Mark{Kind: graph.Retracted, Version: last})
	}
	m.AddMark(graph.Mark{Kind: graph.Unimported, Version: last})
	m.unimported[last] = true
	m.replaced = append(m.replaced, last)
	count.Removed++
}

// restoreFact writes a corrected fact again as it was before, if it still says what the correction did.
func (m *run) restoreFact(corrected graph.Seq) {
	before := m.Version(corrected).Supersedes
	last := m.LastCopy(corrected)
	same := m.storedNodes[last] == m.storedNodes[corrected] && m.From(last) == m.From(corrected) &&
		m.Relevance(last).Equal(m.Relevance(corrected))
	if !m.Current(last) || !same || m.Erased(before) {
		m.warnings.overtaken.add(func() string { return m.ID(corrected) })
		return
	}
	was := m.Version(before)
	restored := graph.Version{ID: was.ID, Number: 1, Kind: graph.Fact, From: was.From, Relevance: was.Relevance}
	text := m.storedNodes[before]
	*m.DraftedText(m.addCopy(restored, last)) = memory.NodeText{Content: text.content, ObservedAt: text.observedAt}
	m.report.Evidence.Revised++
}

// restoreDecision plans the reverse of what one version changed, on the decision's newest.
func (m *run) restoreDecision(revised graph.Seq) {
	before := m.Version(revised).Supersedes
	if !m.Current(m.Newest(revised)) {
		return
	}
	plan := m.planFor(m.ID(revised))
	had := byLine(m.linksOf(before))
	given := byLine(m.linksOf(revised))
	has := byLine(m.linksOf(plan.stored))
	for line, link := range given {
		old, kept := had[line]
		if _, linked := has[line]; linked && (!kept || old.requires != link.requires) {
			plan.correct().dropped[line] = true
		}
	}
	for _, old := range m.linksOf(before) {
		_, kept := given[old.line]
		_, linked := has[old.line]
		if !kept && !linked || kept && m.drops(plan, old.id) {
			plan.links = append(plan.links, evidenceLink{id: old.id, requires: old.requires})
		}
	}
	plan.about = lists.Without(m.Relevance(before).About, m.Relevance(revised).About)
	if added := lists.Without(m.Relevance(revised).About, m.Relevance(before).About); len(added) > 0 {
		plan.correct().droppedAbout = added
	}
	wording := m.storedNodes[revised].content
	if old := m.storedNodes[before].content; old != wording && m.storedNodes[plan.stored].content == wording {
		plan.correct().content = old
	}
}

func (m *run) undoFlows(revision int64) {
	set := &flowSet{stored: map[flow]graph.MarkSeq{}, loaded: map[graph.ThingSeq]bool{}}
	for mark := range m.marksOfImport(revision) {
		switch f := (flow{mark.Thing, mark.Into}); {
		case mark.Kind == graph.Flowed && m.storedFlow(set, f) != 0:
			m.removeFlow(f)
		case mark.Kind == graph.FlowRemoved && m.storedFlow(set, f) == 0 && m.ThingListed(f.from) && m.ThingListed(f.into):
			m.AddMark(graph.Mark{Kind: graph.Flowed, Thing: f.from, Into: f.into})
			m.report.Flows.New++
		}
	}
}

// undoThings comes last, since it must know what else the entry takes back.
func (m *run) undoThings(revision int64) error {
	var added []graph.ThingSeq
	for s := m.Totals().Things; s > 0 && m.Thing(s).Revision >= revision; s-- {
		m.Yield()
		if m.WriteOf(m.Thing(s).Revision) == revision && m.ThingListed(s) {
			added = append(added, s)
		}
	}
	var edits []graph.Mark
	texts := map[graph.ThingSeq]memory.ThingText{}
	for mark := range m.marksOfImport(revision) {
		if mark.Kind != graph.Edited || m.ThingRemoved(mark.Thing) {
			continue
		}
		earlier := m.ThingEdits(mark.Thing)
		if at := slices.Index(earlier, mark.Seq); at > 0 && m.Mark(earlier[at-1]).Kind == graph.Removed {
			added = append(added, mark.Thing)
			continue
		}
		edits = append(edits, mark)
		m.wantThingText(mark.Thing)
		for _, record := range []graph.ThingSeq{mark.Into, m.ThingAsOf(mark.Thing, mark.Seq-1).Seq} {
			m.WithThingRecordText(record, func(text memory.ThingText) { texts[record] = text })
		}
	}
	if err := m.fetch(); err != nil {
		return err
	}
	for _, mark := range edits {
		if m.storedThings[mark.Thing] != texts[mark.Into] || m.Thing(mark.Thing).Type != m.Thing(mark.Into).Type {
			m.warnings.overtaken.add(func() string { return m.ThingID(mark.Thing) })
			continue
		}
		before := m.ThingAsOf(mark.Thing, mark.Seq-1)
		m.editThing(mark.Thing, before.Type, texts[before.Seq])
		m.report.Things.Revised++
	}
	m.removeUnused(lists.SortedSet(added))
	return nil
}

func (m *run) removeUnused(things []graph.ThingSeq) {
	flowsRemoved := map[graph.ThingSeq]int{}
	for _, mark := range m.Entry.Records.Marks {
		if mark.Kind == graph.FlowRemoved {
			flowsRemoved[mark.Thing]++
			flowsRemoved[mark.Into]++
		}
	}
	for _, thing := range things {
		m.Yield()
		staysAbout := func(s graph.Seq) bool {
			after := m.Draft.Version(m.followed(s))
			return m.Current(s) && !m.unimported[s] && slices.Contains(after.RelevanceOrEmpty().About, thing)
		}
		keepsFlows := len(m.FlowsFrom(thing))+len(m.FlowsInto(thing)) > flowsRemoved[thing]
		if keepsFlows || slices.ContainsFunc(m.VersionsAbout(thing), staysAbout) {
			m.warnings.inUse.add(func() string { return m.ThingID(thing) })
			continue
		}
		m.AddMark(graph.Mark{Kind: graph.Removed, Thing: thing})
		m.report.Things.Removed++
	}
}
