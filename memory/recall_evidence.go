package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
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
	// ObservedAt is a calendar.StoredDay, a time in RFC 3339, or empty.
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
	// Remark says why a sound support was not counted, or why a fact of the suspect source is not suspect.
	Remark string `json:"-"`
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
		Evidence: lists.Map(all[:min(len(all), mostEvidence)], func(e recall.Evidence) Support {
			support := r.support(e)
			if support.Counted = isCounted(e); !support.Counted && !support.Required && support.Grade == recall.Sound && len(j.Tallies) > 0 {
				support.Remark = r.whyUncounted(j, e)
			}
			return support
		}),
	}
}

func (r recallReading) support(e recall.Evidence) Support {
	support := Support{Role: e.Role, Required: e.Role == graph.Requires}
	if e.Node == 0 {
		support.Exhibit = &Exhibit{ID: e.Missing, Grade: r.file.Grade(e, r.record.Rulings)}
	} else {
		support.Exhibit = r.exhibit(e.Node)
	}
	return support
}

// untraced is a decision that the recall had no cause to judge, with the suspect source's evidence first.
func (r recallReading) untraced(decision graph.Seq) *Judged {
	bearing, source := r.Bearing(decision), r.record.Scope.Source
	supports := among(bearing.Supports)
	var recalled, others []recall.Evidence
	for _, parent := range r.Parents(decision) {
		e := recall.Evidence{Node: parent, Role: graph.Requires}
		if supports(parent) {
			e.Role = graph.Supports
		}
		if source != 0 && r.From(parent) == source && r.file.Step(parent) == nil {
			recalled = append(recalled, e)
		} else {
			others = append(others, e)
		}
	}
	all := slices.Concat(recalled, others,
		lists.Map(bearing.MissingRequired, func(id string) recall.Evidence { return recall.Evidence{Missing: id, Role: graph.Requires} }),
		lists.Map(bearing.MissingSupports, func(id string) recall.Evidence { return recall.Evidence{Missing: id, Role: graph.Supports} }))
	evidence := lists.Map(all[:min(len(all), DefaultLimit)], r.support)
	for i := range min(len(recalled), len(evidence)) {
		evidence[i].Remark = "From the suspect source, but observed outside the window"
	}
	return &Judged{
		Exhibit: r.exhibit(decision), Verdict: recall.Unaffected, Evidence: evidence, EvidenceTotal: len(all),
		Reason: "It rests on nothing that this recall suspects, so it was not judged again.",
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
