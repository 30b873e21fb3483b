package engine

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/lists"
)

// ShowNode builds the answer for a version. Like every Show method, it leaves the texts empty until they are fetched.
func (v *View) ShowNode(s graph.Seq) *memory.Node { return v.ShowNodeWith(s, nil) }

// ShowNodeWith is ShowNode for a caller that may already have the text. If text is nil, it is fetched.
func (v *View) ShowNodeWith(s graph.Seq, text *memory.NodeText) *memory.Node {
	v.Caller.Shown.AddVersion(s)
	version := v.Version(s)
	n := &memory.Node{
		ID:         version.ID,
		Version:    version.Number,
		Ref:        v.Ref(s),
		Kind:       version.Kind,
		Status:     v.Status(s),
		Tainted:    v.Tainted(s),
		DependsOn:  lists.Map(version.Parents, v.Ref),
		SourceID:   v.SourceID(version.From),
		Basis:      v.Basis(v.SubjectOf(s)),
		Correction: version.Correction,
		Traced:     version.Traced,
		Endorsed:   v.Endorsed(s),
		Disputed:   v.InDispute(s),
		SuspectIn:  slices.Clone(v.SuspectedBy(s)),
		Held:       v.Held(s),
		By:         lists.Map(version.By, v.SourceID),
		CreatedAt:  memory.TimeOf(version.At),
		Revision:   version.Revision,
	}
	if relevance := version.Relevance; relevance != nil {
		n.About = lists.Map(relevance.About, v.ThingID)
		n.Measures = relevance.Measures
		n.Unverified = relevance.Unverified
		n.Supports = lists.Map(relevance.Supports, v.Ref)
		n.SetAside = lists.Map(relevance.SetAside, v.Ref)
		n.Missing = slices.Concat(relevance.MissingRequired, relevance.MissingSupports)
		n.Rebased = relevance.Rebased
		n.Reaffirmed = relevance.Rebased && len(version.Parents) <= len(v.Parents(version.Supersedes))
	}
	if version.Kind == graph.Fact {
		n.ValidUntil = memory.TimeOrZero(v.Expiry(s))
		n.ValidFrom = memory.TimeOrZero(v.Announcement(s).Until)
	}
	if next := v.SupersededBy(s); next != 0 {
		n.SupersededBy = v.Ref(next)
	}
	if version.Supersedes != 0 {
		n.Supersedes = v.Ref(version.Supersedes)
	}
	if ran := v.Execution(s); ran.Seq != 0 {
		n.ExecutedAt = new(memory.TimeOf(ran.At))
		v.addOutcome(n, s)
	}
	if text != nil {
		setText(n, *text)
	} else {
		v.WithNodeText(s, func(text memory.NodeText) { setText(n, text) })
	}
	if !v.Current(s) {
		if retraction := v.LastMark(s, graph.Retracted, graph.Rejected); retraction.Seq != 0 {
			n.Retraction = v.ShowAct(retraction)
			v.WithMarkText(retraction.Seq, func(t memory.MarkText) { n.Note = cmp.Or(t.Note, n.Note) })
		}
	}
	if v.Caller.IsPerson() {
		n.Writer = v.ShowSource(version.By[len(version.By)-1])
		if version.From != 0 {
			n.Origin = v.ShowSource(version.From)
		}
		if n.Traced && memory.IsReadingID(n.ID) {
			v.WithNodeText(s, func(memory.NodeText) { wordExposure(n) })
		}
	}
	return n
}

// wordExposure tells a person who read what. The stored text names nobody, so that it can outlive an erasure.
func wordExposure(n *memory.Node) {
	n.Quote = ""
	if n.Origin != nil {
		n.Content = "Text from " + n.Origin.Name + ", read by the agent " + n.Writer.Name
	} else {
		n.Content = "All that the agent " + n.Writer.Name + " had read by then"
	}
}

// ShowAct says who made a mark, when and why.
func (v *View) ShowAct(mark graph.Mark) *memory.Act {
	act := &memory.Act{ByID: v.SourceID(mark.By), At: memory.TimeOf(mark.At), Revision: mark.Revision}
	v.WithSourceText(mark.By, func(t memory.SourceText) { act.By = t.Name })
	if mark.Seq != 0 {
		v.WithMarkText(mark.Seq, func(t memory.MarkText) { act.Note = t.Note })
	}
	return act
}

// addOutcome adds what became of an action after its execution: whether it passed the guard, and how it ended.
func (v *View) addOutcome(n *memory.Node, action graph.Seq) {
	if guarded := v.GuardMark(action); guarded.Seq != 0 {
		n.GuardedAt = new(memory.TimeOf(guarded.At))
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
		Lifetime:     memory.LifetimeOf(time.Duration(v.Lifetime(s)) * time.Microsecond),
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
	trace := text.ReadTrace()
	n.Run = trace.Run
	n.RunID = trace.RunID
	n.Arguments = trace.Arguments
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
