package importer

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// VerbImported has no subject. Its note says what was added.
const VerbImported memory.Verb = "records.imported"

var importers = memory.People("import records")

// MayImport lets a door refuse a caller before it reads their files.
func MayImport(caller memory.Caller) error { return importers.Check(caller.Actor) }

// Import stores all of its rows or none. Rows that are stored already change nothing.
func (s *Service) Import(ctx context.Context, caller memory.Caller, in Import) (*Imported, error) {
	if err := MayImport(caller); err != nil {
		return nil, err
	}
	if in.Len() > MaxImportRows {
		return nil, TooManyRows()
	}
	if in.Update && in.KeepStored {
		return nil, memory.FieldErrorf(memory.Invalid, "update", "Give update or keep_stored, and not both.")
	}
	return s.apply(ctx, caller, &in, func(m *run) error {
		if err := m.addRows(); err != nil {
			return err
		}
		m.Record(VerbImported, "", m.report.Changes(), m.report.Summary())
		return nil
	})
}

// apply has draft fill a run, and stores the entry unless it changes nothing. It takes no lock meanwhile.
func (s *Service) apply(
	ctx context.Context,
	caller memory.Caller,
	in *Import,
	draft func(*run) error,
) (*Imported, error) {
	var report *Imported
	decide := func(tx *engine.Tx) error {
		m := newRun(tx, s.recalls.Packs(), in)
		report = m.report
		if err := draft(m); err != nil {
			return err
		}
		report.Warnings = m.warnings.sentences()
		if report.Changes() == 0 {
			tx.Record("", "", 0, "")
		}
		if in.DryRun || report.Changes() == 0 || !m.corrects {
			return nil
		}
		return s.recalls.RequireMayCorrect(tx)
	}
	var revision int64
	var err error
	if in.DryRun {
		err = s.engine.Preview(ctx, caller, decide)
	} else {
		revision, err = s.engine.WriteLarge(ctx, caller, decide)
	}
	if err != nil {
		return nil, err
	}
	report.Revision = revision
	return report, nil
}

// run drafts an import. It goes on past an error, so that one report has them all. A row that it refuses still takes
// its id, so that what refers to it is not refused too.
type run struct {
	*engine.Tx

	in       *Import
	packs    policy.Packs
	report   *Imported
	faults   RowErrors
	warnings warnings
	// corrects says that the entry changes a stored record, and does not only add.
	corrects bool

	storedThings map[graph.ThingSeq]memory.ThingText
	storedNodes  map[graph.Seq]storedText

	thingIDs, sourceIDs, nodeIDs *spellings
	things                       map[string]importedThing
	facts                        map[string]importedFact
	sources                      map[string]graph.SourceSeq
	// editedTypes holds the new type of each stored thing that is edited.
	editedTypes map[graph.ThingSeq]string
	// replaced holds the stored versions that the entry supersedes or unimports.
	replaced   []graph.Seq
	unimported map[graph.Seq]bool

	plans   map[string]*decisionPlan
	planned []*decisionPlan
}

// storedText is the part of a node's text that a row can differ from.
type storedText struct{ content, observedAt string }

func newRun(tx *engine.Tx, packs policy.Packs, in *Import) *run {
	m := &run{
		Tx:           tx,
		in:           in,
		packs:        packs,
		report:       &Imported{DryRun: in.DryRun},
		storedThings: map[graph.ThingSeq]memory.ThingText{},
		storedNodes:  map[graph.Seq]storedText{},
		things:       make(map[string]importedThing, len(in.Things)),
		facts:        make(map[string]importedFact, len(in.Evidence)),
		sources:      map[string]graph.SourceSeq{},
		editedTypes:  map[graph.ThingSeq]string{},
		unimported:   map[graph.Seq]bool{},
		plans:        map[string]*decisionPlan{},
	}
	m.thingIDs = storedSpellings(m, tx.Totals().Things, tx.ThingID, tx.FindThing)
	m.sourceIDs = storedSpellings(m, tx.Totals().Sources, tx.SourceID, tx.FindSource)
	m.nodeIDs = storedSpellings(m, tx.Totals().Versions, tx.ID, func(id string) graph.Seq { return tx.Find(id, 0) })
	return m
}

func (m *run) addRows() error {
	if m.in.Update {
		m.report.Basis = memory.Digest()[:basisLength]
	}
	if err := m.fetchStored(); err != nil {
		return err
	}
	m.addThings()
	m.addFlows()
	if err := m.addEvidence(); err != nil {
		return err
	}
	m.planDecisions()
	if err := m.draftDecisions(); err != nil {
		return err
	}
	if err := m.in.Unread.Refusal(m.faults); err != nil {
		return err
	}
	if m.in.Update && m.in.Basis != "" && m.in.Basis != m.report.Basis {
		const message = "The stored records have changed since the preview. Nothing was imported; look at it again."
		return memory.FieldErrorf(memory.Conflict, "basis", message)
	}
	m.warnOfUnlinkedEvidence()
	return nil
}

func (m *run) refuse(at rowRef, code memory.Code, column, format string, args ...any) {
	m.faults.Add(m.in.place(at), memory.FieldErrorf(code, column, format, args...))
}

// accepts records a fault in a row, and reports whether there was none.
func (m *run) accepts(at rowRef, faults ...error) bool {
	err := cmp.Or(faults...)
	if err != nil {
		m.faults.Add(m.in.place(at), memory.AsError(err))
	}
	return err == nil
}

// checkTags holds a row to the limits in its tags.
func checkTags[Row any](row *Row) error {
	if refusal := memory.CheckStruct(reflect.ValueOf(row).Elem()); refusal != nil {
		return refusal
	}
	return nil
}

// checkNodeCode also bars the @ that parts an id from its version in a ref.
func checkNodeCode(field, code string) error {
	if strings.Contains(code, "@") {
		return memory.FieldErrorf(
			memory.Invalid,
			field,
			"%.80q cannot be a code, because it has '@' in it. Take that out.",
			code,
		)
	}
	return memory.CheckCode(field, code)
}

const (
	basisLength = 16
	// maxShownValue is how many bytes of a value a difference shows.
	maxShownValue = 500
)

// differs notes that the rows lack a stored link, or have one that was taken out. It reports whether to follow them.
func (m *run) differs(at rowRef, id, field, stored, wanted string) bool {
	m.report.DifferenceCount++
	if len(m.report.Differences) < maxListed {
		m.report.Differences = append(m.report.Differences, Difference{
			Place:  m.in.place(at).Place(),
			ID:     id,
			Field:  field,
			Stored: memory.Storable(stored, maxShownValue),
			New:    memory.Storable(wanted, maxShownValue),
		})
	}
	if m.in.Update {
		m.corrects = true
		m.report.Basis = memory.Digest(m.report.Basis, id, field, stored, wanted)[:basisLength]
	}
	return m.in.Update
}

// contradicts is differs for a row that cannot be true together with what is stored.
func (m *run) contradicts(at rowRef, id, field, stored, wanted string) bool {
	if !m.in.Update && !m.in.KeepStored {
		const format = "%s is already stored, and its %s differs. Set update to correct it, or keep_stored to leave it."
		m.refuse(at, memory.Conflict, field, format, id, field)
	}
	return m.differs(at, id, field, stored, wanted)
}

// textsAtOnce bounds the texts that are asked for before they are fetched.
const textsAtOnce = 10_000

// fetchStored gets the texts that rows with known ids are compared with.
func (m *run) fetchStored() error {
	for i := range m.in.Things {
		m.wantThingText(m.FindThing(m.in.Things[i].ID))
		if err := m.fetchIfMany(); err != nil {
			return err
		}
	}
	for i := range m.in.Evidence {
		if s := m.Find(m.in.Evidence[i].ID, 0); s != 0 {
			m.wantText(m.LastCopy(s))
		}
		if err := m.fetchIfMany(); err != nil {
			return err
		}
	}
	for i := range m.in.Decisions {
		if s := m.Find(m.in.Decisions[i].ID, 0); s != 0 {
			m.wantText(s)
			m.wantText(m.lastWordedByPerson(s))
		}
		if err := m.fetchIfMany(); err != nil {
			return err
		}
	}
	return m.fetch()
}

func (m *run) fetchIfMany() error {
	m.Yield()
	if m.TextsWanted() < textsAtOnce {
		return nil
	}
	return m.fetch()
}

func (m *run) fetch() error { return m.Unlocked(func() error { return m.FetchTexts(m.Ctx) }) }

func (m *run) wantThingText(s graph.ThingSeq) {
	if s != 0 {
		m.WithThingText(s, func(t memory.ThingText) { m.storedThings[s] = t })
	}
}

func (m *run) wantText(s graph.Seq) {
	if _, asked := m.storedNodes[s]; !asked {
		m.storedNodes[s] = storedText{}
		m.WithNodeText(s, func(t memory.NodeText) { m.storedNodes[s] = storedText{t.Content, t.ObservedAt} })
	}
}
