package engine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/lists"
)

func (v *View) ShowNode(s graph.Seq) *memory.Node { return v.ShowNodeWith(s, nil) }

// ShowNodeWith spares the lookup of a text that is at hand.
func (view *View) ShowNodeWith(s graph.Seq, text *memory.NodeText) *memory.Node {
	v := view.Version(s)
	n := &memory.Node{
		ID:         v.ID,
		Version:    v.Number,
		Ref:        view.Ref(s),
		Kind:       v.Kind,
		Status:     view.Status(s),
		Tainted:    view.Tainted(s),
		DependsOn:  lists.Map(v.Parents, view.Ref),
		SourceID:   view.SourceID(v.From),
		Basis:      view.Basis(view.SubjectOf(s)),
		Correction: v.Correction,
		Endorsed:   view.Endorsed(s),
		Disputed:   view.InDispute(s),
		SuspectIn:  slices.Clone(view.SuspectedBy(s)),
		Held:       view.Held(s),
		By:         lists.Map(v.By, view.SourceID),
		CreatedAt:  memory.TimeOf(v.At),
		Revision:   v.Revision,
	}
	if b := v.Relevance; b != nil {
		n.About = lists.Map(b.About, view.ThingID)
		n.Measures = b.Measures
		n.Unverified = b.Unverified
		n.Supports = lists.Map(b.Supports, view.Ref)
		n.SetAside = lists.Map(b.SetAside, view.Ref)
		n.Missing = slices.Concat(b.MissingRequired, b.MissingSupports)
		n.Rebased = b.Rebased
		n.Reaffirmed = b.Rebased && len(v.Parents) <= len(view.Parents(v.Supersedes))
	}
	if next := view.SupersededBy(s); next != 0 {
		n.SupersededBy = view.Ref(next)
	}
	if v.Supersedes != 0 {
		n.Supersedes = view.Ref(v.Supersedes)
	}
	if ran := view.Execution(s); ran.Seq != 0 {
		n.ExecutedAt = new(memory.TimeOf(ran.At))
		view.addAftermath(n, s)
	}
	if text != nil {
		setText(n, *text)
	} else {
		view.WithNodeText(s, func(text memory.NodeText) { setText(n, text) })
	}
	if !view.Current(s) {
		if retraction := view.LastMark(s, graph.Retracted, graph.Rejected); retraction.Seq != 0 {
			n.Retraction = view.ShowAct(retraction)
			view.WithMarkText(retraction.Seq, func(t memory.MarkText) { n.Note = cmp.Or(t.Note, n.Note) })
		}
	}
	if view.Caller.IsPerson() {
		n.Writer = view.ShowSource(v.By[len(v.By)-1])
		if v.From != 0 {
			n.Origin = view.ShowSource(v.From)
		}
	}
	return n
}

func (v *View) ShowAct(mark graph.Mark) *memory.Act {
	act := &memory.Act{ByID: v.SourceID(mark.By), At: memory.TimeOf(mark.At), Revision: mark.Revision}
	v.WithSourceText(mark.By, func(t memory.SourceText) { act.By = t.Name })
	if mark.Seq != 0 {
		v.WithMarkText(mark.Seq, func(t memory.MarkText) { act.Note = t.Note })
	}
	return act
}

// addAftermath says what became of an action after its claim.
func (v *View) addAftermath(n *memory.Node, action graph.Seq) {
	if passage := v.GuardMark(action); passage.Seq != 0 {
		n.GuardedAt = new(memory.TimeOf(passage.At))
	}
	if outcome := v.Outcome(action); outcome.Seq != 0 {
		n.Outcome = memory.Ending(outcome.Kind)
		n.Reported = v.ShowAct(outcome)
		v.WithMarkText(outcome.Seq, func(t memory.MarkText) { n.ExternalRef = t.Key })
	}
}

func (v *View) ShowSample(versions []graph.Seq) memory.Sample {
	return memory.Sample{First: lists.Map(lists.First(versions, memory.SampleSize), v.ShowNode), Total: len(versions)}
}

func (v *View) ShowReached(at graph.Reached) *memory.Node {
	node := v.ShowNode(at.Seq)
	node.Depth = at.Depth
	return node
}

func (v *View) ShowSource(s graph.SourceSeq) *memory.Source {
	record := v.Source(s)
	source := &memory.Source{
		ID:           record.ID,
		Trust:        memory.TrustOf(v.Trusted(s)),
		Quarantined:  v.Quarantined(s),
		RegisteredBy: v.SourceID(record.Registrar),
		CreatedAt:    memory.TimeOf(record.At),
		Nodes:        len(v.VersionsOf(s)),
		Basis:        v.Basis(SourceSubject(s)),
	}
	if source.Quarantined {
		source.RestoresTo = memory.TrustOf(v.TrustedWhenRestored(s))
	}
	v.WithSourceText(s, func(t memory.SourceText) {
		source.Name = cmp.Or(t.Name, memory.ErasedName(record.ID))
		source.Type = t.Type
		source.URL = t.URL
		source.Erased = t.Name == ""
	})
	return source
}

func (v *View) SourceID(s graph.SourceSeq) string { return v.Source(s).ID }

func (v *View) ShowThing(s graph.ThingSeq) *memory.Thing {
	record := v.Thing(s)
	thing := &memory.Thing{ID: record.ID, Type: record.Type, HeldBy: slices.Clone(v.HeldBy(s))}
	v.WithThingText(s, func(t memory.ThingText) {
		thing.Name = cmp.Or(t.Name, record.ID)
		thing.Email = t.Email
	})
	return thing
}

func (v *View) ThingID(s graph.ThingSeq) string { return v.Thing(s).ID }

func setText(n *memory.Node, text memory.NodeText) {
	n.Erased = text.Content == ""
	if n.Erased {
		text.Content = memory.ErasedText
	}
	n.Content = text.Content
	n.Quote = text.Quote
	n.Author = text.Author
	n.URL = text.URL
	n.Note = text.Note
	if n.Kind == graph.Fact {
		n.Quote = cmp.Or(text.Quote, text.Content)
		n.ObservedAt = &n.CreatedAt
	}
	if observed, _, err := calendar.ParsePeriod(text.ObservedAt); err == nil {
		n.ObservedAt = &observed
	}
	if confidence, err := strconv.ParseFloat(text.Confidence, 64); err == nil {
		n.Confidence = &confidence
	}
	if text.Payload != "" {
		n.Payload = jsontext.Value(text.Payload)
	}
}
