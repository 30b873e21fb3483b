package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/recall"
)

// Exhibit is a node as a recall weighed it. Unlike a Node, it costs the same however much it rests on.
type Exhibit struct {
	ID string `json:"id"`
	// Ref is empty for evidence that is named and not there.
	Ref     string     `json:"ref,omitzero"`
	Kind    graph.Kind `json:"kind,omitzero"`
	Content string     `json:"content,omitzero"`
	Tainted bool       `json:"tainted"`
	// ObservedAt is a StoredDay, a time in RFC 3339, or empty.
	ObservedAt string `json:"observed_at,omitzero"`
	Measures   string `json:"measures,omitzero"`
	SourceID   string `json:"source_id,omitzero"`
	Source     string `json:"source,omitzero"`
	// Grade is empty for a node that the judge had no need to weigh.
	Grade recall.Grade `json:"grade,omitzero"`
}

// Support is a decision's evidence. Counted says that it was one of the independent sound supports.
type Support struct {
	*Exhibit

	Role     graph.Role `json:"-"`
	Required bool       `json:"required"`
	Counted  bool       `json:"counted"`
}

// Judged is a decision with its verdict, and the evidence for that.
type Judged struct {
	*Exhibit

	Verdict recall.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	// Tallies has the count for each measure, of which the pack asks for Needed.
	Tallies []recall.Tally `json:"-"`
	Needed  int            `json:"needed"`
	// Evidence has what decided the verdict first.
	Evidence      []Support `json:"evidence"`
	EvidenceTotal int       `json:"evidence_total"`
}

func (r recallReading) exhibit(s graph.Seq) *Exhibit {
	e := &Exhibit{ID: r.ID(s), Ref: r.Ref(s), Kind: r.Kind(s), Tainted: r.Tainted(s), Measures: r.Bearing(s).Measures}
	r.withNodeText(s, func(t NodeText) { e.Content, e.ObservedAt = t.Content, t.ObservedAt })
	if source := r.From(s); source != 0 {
		e.SourceID = r.sourceID(source)
		r.withSourceText(source, func(t SourceText) { e.Source = t.Name })
	}
	if r.file.Node(s) != nil {
		e.Grade = r.file.Grade(recall.Evidence{Node: s}, r.record.Rulings)
	} else if step := r.file.Step(s); step != nil && step.Hops == 0 {
		e.Grade = recall.Suspect
	}
	return e
}

func (r recallReading) briefJudged(j *recall.Judgment) *Judged { return r.judgedWith(j, DefaultLimit) }

func (r recallReading) judgedWith(j *recall.Judgment, mostEvidence int) *Judged {
	var counted []recall.Evidence
	for _, tally := range j.Tallies {
		counted = append(counted, tally.Counted...)
	}
	isCounted, grade := among(counted), func(e recall.Evidence) recall.Grade { return r.file.Grade(e, r.record.Rulings) }
	rank := func(e recall.Evidence) int {
		return slices.Index([]bool{e == j.Culprit, grade(e) == recall.Suspect, isCounted(e), grade(e) != recall.Sound, true}, true)
	}
	all := slices.SortedStableFunc(slices.Values(r.file.Node(j.Decision).Evidence), func(a, b recall.Evidence) int { return rank(a) - rank(b) })
	return &Judged{
		Exhibit: r.exhibit(j.Decision), Verdict: j.Verdict, Reason: r.judgmentReason(j),
		Tallies: j.Tallies, Needed: r.record.Pack.MinIndependent, EvidenceTotal: len(all),
		Evidence: mapped(all[:min(len(all), mostEvidence)], func(e recall.Evidence) Support {
			if e.Node == 0 {
				return Support{&Exhibit{ID: e.Missing, Grade: grade(e)}, e.Role, e.Role == graph.Requires, isCounted(e)}
			}
			return Support{r.exhibit(e.Node), e.Role, e.Role == graph.Requires, isCounted(e)}
		}),
	}
}

type JudgmentsQuery struct {
	ID   string   `json:"id"`
	Refs []string `json:"refs,omitzero" max:"1000"`
}

// Judgments is by ref, and leaves out what the recall did not judge.
type Judgments map[string]*Judged

func (s *Service) RecallJudgments(ctx context.Context, caller Caller, in JudgmentsQuery) (*Judgments, error) {
	return readRecall(ctx, s, caller, in, in.ID, func(r recallReading) (*Judgments, error) {
		found := Judgments{}
		for _, ref := range distinct(in.Refs) {
			if judgment := r.file.Judgment(r.Find(splitRef(ref))); judgment != nil {
				found[ref] = r.briefJudged(judgment)
			}
		}
		return &found, nil
	})
}
