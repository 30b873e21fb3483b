package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Grade is a change to the standing of sources.
type Grade string

const (
	GradeTrust      Grade = "trust"
	GradeDistrust   Grade = "distrust"
	GradeQuarantine Grade = "quarantine"
	GradeRestore    Grade = "restore"
)

func (Grade) Values() []string {
	return stringsOf(GradeTrust, GradeDistrust, GradeQuarantine, GradeRestore)
}

var gradeMarks = map[Grade]graph.MarkKind{
	GradeTrust: graph.Trusted, GradeDistrust: graph.Distrusted, GradeQuarantine: graph.Quarantined, GradeRestore: graph.Restored,
}

// Grades returns the changes that a reviewer is offered for the source. A quarantine is lifted before trust is changed.
func (s *Source) Grades() []Grade {
	switch {
	case s.Quarantined:
		return []Grade{GradeRestore}
	case s.IsCircle():
		return []Grade{GradeQuarantine}
	case s.Trust == Trusted:
		return []Grade{GradeDistrust, GradeQuarantine}
	default:
		return []Grade{GradeTrust, GradeQuarantine}
	}
}

// Regrading selects sources for one change: those named, or with All, those that match the search.
type Regrading struct {
	Grade    Grade    `json:"grade"`
	IDs      []string `json:"ids,omitzero" max:"10000"`
	All      bool     `json:"all,omitzero"`
	Query    string   `json:"query,omitzero"`
	Standing Standing `json:"standing,omitzero"`
	// Whole widens the quarantine of one source to a circle that it is in.
	Whole Circle `json:"whole,omitzero"`
}

// RegradePreview is what a change to sources would do.
type RegradePreview struct {
	// Sources holds the first of the Count that would change. AlreadySo counts the others that were selected.
	Sources   []*Source
	Count     int
	AlreadySo int
	Forecast  *Forecast
	Basis     string
	// Circle is set when the change would newly cover one.
	Circle *CircleView
}

func (s *Service) PreviewRegrade(ctx context.Context, caller Caller, in Regrading) (*RegradePreview, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	named, err := s.sourcesNamed(ctx, caller, in.Query)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*RegradePreview, error) {
		selected, changing, circle, err := r.regraded(in, named)
		if err != nil {
			return nil, err
		}
		const shown = 12
		return &RegradePreview{
			Sources: lists.Map(changing[:min(len(changing), shown)], r.source), Count: len(changing), Circle: circle,
			AlreadySo: len(slices.DeleteFunc(slices.Clone(selected), among(changing))),
			Forecast:  r.forecastMarking(gradeMarks[in.Grade], changing...), Basis: r.Basis(graph.Subject{Sources: selected}),
		}, nil
	})
}

func (r *reading) regraded(in Regrading, named func(graph.SourceSeq) bool) (selected, changing []graph.SourceSeq, circle *CircleView, err error) {
	if in.All {
		selected = r.sourcesAmong(named, in.Standing)
	}
	for _, id := range in.IDs {
		source, err := r.findSource("ids", id)
		if err != nil {
			return nil, nil, nil, err
		}
		selected = append(selected, source)
	}
	switch selected = distinct(selected); {
	case len(selected) == 0 && !in.All:
		return nil, nil, nil, FieldErrorf(Invalid, "ids", "No source is selected. Go back and select at least one.")
	case len(selected) > MaxBulk:
		return nil, nil, nil, FieldErrorf(TooLarge, "query", "%d sources match, and one change takes %d at most. Narrow the search.", len(selected), MaxBulk)
	case in.Whole != "":
		// The basis leaves out the rest of the circle, or a flood of new senders could hold the quarantine off.
		circle, changing, err = r.widened(in, selected)
		return selected, changing, circle, err
	}
	kind := gradeMarks[in.Grade]
	changing = slices.DeleteFunc(slices.Clone(selected), func(s graph.SourceSeq) bool { return r.alreadySo(s, kind) != "" })
	return selected, append(changing, r.carriedWith(kind, changing...)...), nil, nil
}

type Regrade struct {
	Regrading

	Reason string `json:"reason,omitzero" max:"32768"`
	Basis  string `json:"basis"`
}

// Regrade changes all the selected sources in one ledger entry, and returns how many were not so already.
func (s *Service) Regrade(ctx context.Context, caller Caller, in Regrade) (int, error) {
	who := people("change several sources at once")
	if err := admit(caller, who, in); err != nil {
		return 0, err
	}
	named, err := s.sourcesNamed(ctx, caller, in.Query)
	if err != nil {
		return 0, err
	}
	return change(ctx, s, caller, operation{who: who}, func(d *draft) (answer[int], error) {
		selected, changing, circle, err := d.regraded(in.Regrading, named)
		if err != nil {
			return nil, err
		}
		if err := d.requireBasis(graph.Subject{Sources: selected}, in.Basis); err != nil {
			return nil, err
		}
		kind := gradeMarks[in.Grade]
		for _, source := range changing {
			d.addMark(graph.Mark{Kind: kind, Source: source})
		}
		ids := lists.Map(changing, d.sourceID)
		if circle != nil {
			ids, err = slices.Insert(ids, 0, circle.ID), d.quarantineCircle(circle)
		}
		if len(ids) > 0 {
			d.record(sourceVerbs[kind], ids[0], len(ids), in.Reason)
		}
		return func(*reading) int { return len(ids) }, err
	})
}
