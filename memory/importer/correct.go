package importer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/lists"
)

// ReadingCorrection puts right how a reading was copied down. A field that is left out keeps its value.
type ReadingCorrection struct {
	ID         string   `json:"id"`
	Content    string   `json:"content,omitzero"     max:"32768"`
	Source     string   `json:"source,omitzero"`
	ObservedAt *string  `json:"observed_at,omitzero" jsonschema:"RFC 3339, a date in the workspace's time zone, or empty for undated."`
	Measures   *string  `json:"measures,omitzero"    max:"128"`
	About      []string `json:"about,omitzero"       jsonschema:"The things that it is about." max:"1000"`
	Verified   *bool    `json:"verified,omitzero"`
	Note       string   `json:"note,omitzero"        jsonschema:"Why, for the log." max:"32768"`
}

// CorrectReading replaces a fact with a corrected copy. People's decisions on it move to the copy, so that a recall
// weighs what they really rested on. Anything else on it goes stale.
func (s *Service) CorrectReading(ctx context.Context, caller memory.Caller, in ReadingCorrection) (*Imported, error) {
	if err := memory.Authorize(caller, memory.People("correct a reading"), in); err != nil {
		return nil, err
	}
	return s.apply(ctx, caller, &Import{Options: Options{Update: true}}, func(m *run) error {
		old, err := m.NewestNamed(in.ID)
		if err != nil {
			return err
		}
		if m.Kind(old) != graph.Fact || !m.Current(old) {
			return memory.FieldErrorf(memory.Conflict, "id", "%s is not a current fact, so it cannot be corrected.", in.ID)
		}
		m.wantText(old)
		if err := m.fetch(); err != nil {
			return err
		}
		row, about, err := m.correctedRow(old, in)
		if err != nil {
			return err
		}
		at := rowIn(evidenceRows, 0)
		if !m.correctsFact(at, row, about, old) && slices.Equal(about, m.Relevance(old).About) {
			return nil
		}
		m.corrects = true
		m.report.Evidence.Revised++
		copied := m.writeFact(at, row, about, old)
		m.DraftedText(copied).Note = in.Note
		m.Record(memory.VerbCorrected, m.DraftedVersion(copied).ID+"@1", 1, in.Note)
		return m.draftDecisions()
	})
}

// correctedRow returns the row that would import the corrected reading, and its things. It makes that the run's row.
func (m *run) correctedRow(old graph.Seq, in ReadingCorrection) (EvidenceRow, []graph.ThingSeq, error) {
	text := m.storedNodes[old]
	relevance := m.Relevance(old)
	row := EvidenceRow{
		ID:         m.ID(old),
		Source:     cmp.Or(in.Source, m.SourceID(m.From(old))),
		Content:    cmp.Or(in.Content, text.content),
		ObservedAt: *cmp.Or(in.ObservedAt, &text.observedAt),
		Measures:   *cmp.Or(in.Measures, &relevance.Measures),
		Unverified: !*cmp.Or(in.Verified, new(!relevance.Unverified)),
	}
	if day, err := time.Parse(time.DateOnly, row.ObservedAt); err == nil && in.ObservedAt != nil {
		row.ObservedAt = calendar.StoredDay(day, m.Settings.Zone())
	}
	m.in.Evidence = []EvidenceRow{row}
	row, err := m.evidenceRow(0)
	if err != nil {
		return row, nil, err
	}
	if row.observedBy(m.Now) != row.ObservedAt {
		return row, nil, memory.FieldErrorf(memory.Invalid, "observed_at", "observed_at is in the future. Check the date.")
	}
	if len(in.About) == 0 {
		return row, relevance.About, nil
	}
	var about []graph.ThingSeq
	for _, id := range in.About {
		thing, err := m.ThingNamed("about", id)
		if err != nil {
			return row, nil, err
		}
		about = append(about, thing)
	}
	return row, lists.SortedSet(about), nil
}
