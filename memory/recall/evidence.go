package recall

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// Evidence is a node as a recall weighed it. Unlike a Node, it costs the same however much it rests on.
type Evidence struct {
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
	Grade policy.Grade `json:"grade,omitzero"`
}

// Support is a decision's evidence. Counted says that it was one of the independent sound supports.
type Support struct {
	*Evidence

	Role     graph.Role `json:"-"`
	Required bool       `json:"required"`
	Counted  bool       `json:"counted"`
	// Remark says why a sound support was not counted, or why a fact of the suspect source is not suspect.
	Remark string `json:"-"`
}

// Judged is a decision with its verdict, and the evidence for that.
type Judged struct {
	*Evidence

	Disposition policy.Disposition `json:"verdict"`
	Reason      string             `json:"reason"`
	// Tallies has the count for each measure, of which the pack asks for Needed.
	Tallies []policy.Tally `json:"-"`
	Needed  int            `json:"needed"`
	// Supports has what decided the verdict first.
	Supports      []Support `json:"evidence"`
	SupportsTotal int       `json:"evidence_total"`
}

func (r View) ShowEvidence(s graph.Seq) *Evidence {
	e := &Evidence{ID: r.ID(s), Ref: r.Ref(s), Kind: r.Kind(s), Tainted: r.Tainted(s), Measures: r.Relevance(s).Measures}
	r.WithNodeText(s, func(t memory.NodeText) {
		e.Content = t.Content
		e.ObservedAt = t.ObservedAt
	})
	if source := r.From(s); source != 0 {
		e.SourceID = r.SourceID(source)
		r.WithSourceText(source, func(t memory.SourceText) { e.Source = t.Name })
	}
	if r.File.Node(s) != nil {
		e.Grade = r.File.Grade(policy.Evidence{Node: s}, r.Record.Rulings)
	} else if step := r.File.Step(s); step != nil && step.Hops == 0 {
		e.Grade = policy.Suspect
	}
	return e
}

func (r View) briefJudged(j *policy.Judgment) *Judged {
	return r.ShowJudgment(j, memory.DefaultLimit)
}

func (r View) ShowJudgment(j *policy.Judgment, maxEvidence int) *Judged {
	var counted []policy.Evidence
	for _, tally := range j.Tallies {
		counted = append(counted, tally.Counted...)
	}
	isCounted := lists.Contains(counted)
	grade := func(e policy.Evidence) policy.Grade { return r.File.Grade(e, r.Record.Rulings) }
	rank := func(e policy.Evidence) int {
		return slices.Index(
			[]bool{e == j.Culprit, grade(e) == policy.Suspect, isCounted(e), grade(e) != policy.Sound, true}, true,
		)
	}
	all := slices.SortedStableFunc(
		slices.Values(r.File.Node(j.Decision).Evidence), func(a, b policy.Evidence) int { return rank(a) - rank(b) },
	)
	return &Judged{
		Evidence: r.ShowEvidence(j.Decision), Disposition: j.Disposition, Reason: r.judgmentReason(j),
		Tallies: j.Tallies, Needed: r.Record.Pack.MinIndependent, SupportsTotal: len(all),
		Supports: lists.Map(lists.First(all, maxEvidence), func(e policy.Evidence) Support {
			support := r.support(e)
			support.Counted = isCounted(e)
			if !support.Counted && !support.Required && support.Grade == policy.Sound && len(j.Tallies) > 0 {
				support.Remark = r.whyUncounted(j, e)
			}
			return support
		}),
	}
}

func (r View) support(e policy.Evidence) Support {
	support := Support{Role: e.Role, Required: e.Role == graph.Requires}
	if e.Node == 0 {
		support.Evidence = &Evidence{ID: e.Missing, Grade: r.File.Grade(e, r.Record.Rulings)}
	} else {
		support.Evidence = r.ShowEvidence(e.Node)
	}
	return support
}

// untraced is a decision that the recall had no cause to judge, with the suspect source's evidence first.
func (r View) untraced(decision graph.Seq) *Judged {
	relevance := r.Relevance(decision)
	source := r.Record.Scope.Source
	supports := lists.Contains(relevance.Supports)
	var recalled, others []policy.Evidence
	for _, parent := range r.Parents(decision) {
		e := policy.Evidence{Node: parent, Role: graph.Requires}
		if supports(parent) {
			e.Role = graph.Supports
		}
		if source != 0 && r.From(parent) == source && r.File.Step(parent) == nil {
			recalled = append(recalled, e)
		} else {
			others = append(others, e)
		}
	}
	all := slices.Concat(
		recalled, others,
		lists.Map(
			relevance.MissingRequired,
			func(id string) policy.Evidence { return policy.Evidence{Missing: id, Role: graph.Requires} },
		),
		lists.Map(
			relevance.MissingSupports,
			func(id string) policy.Evidence { return policy.Evidence{Missing: id, Role: graph.Supports} },
		),
	)
	evidence := lists.Map(lists.First(all, memory.DefaultLimit), r.support)
	for i := range min(len(recalled), len(evidence)) {
		evidence[i].Remark = "From the suspect source, but observed outside the window"
	}
	return &Judged{
		Evidence: r.ShowEvidence(decision), Disposition: policy.Unaffected, Supports: evidence, SupportsTotal: len(all),
		Reason: "It rests on nothing that this recall suspects, so it was not judged again.",
	}
}

type JudgmentsQuery struct {
	ID   string   `json:"id"`
	Refs []string `json:"refs,omitzero" max:"1000"`
}

// Judgments is by ref, and leaves out what the recall did not judge.
type Judgments map[string]*Judged

func (s *Service) Judgments(ctx context.Context, caller memory.Caller, in JudgmentsQuery) (*Judgments, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*Judgments, error) {
		found := Judgments{}
		for _, ref := range lists.Distinct(in.Refs) {
			if judgment := r.File.Judgment(r.Find(memory.SplitRef(ref))); judgment != nil {
				found[ref] = r.briefJudged(judgment)
			}
		}
		return &found, nil
	})
}
