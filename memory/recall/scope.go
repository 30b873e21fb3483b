package recall

import (
	"cmp"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// Scope says what is suspect. Exactly one of SourceID, FactIDs and ThingID is given.
type Scope struct {
	SourceID string   `json:"source_id,omitzero" jsonschema:"The source whose facts are suspect, old versions too."`
	From     string   `json:"from,omitzero"      jsonschema:"With source_id: the first moment of observing that is suspect, in RFC 3339, or a date in the workspace's time zone. Undated facts always are."`
	To       string   `json:"to,omitzero"        jsonschema:"With source_id: the last such moment, or a date, which counts whole."`
	FactIDs  []string `json:"fact_ids,omitzero"  jsonschema:"The facts that are suspect." max:"10000"`
	ThingID  string   `json:"thing_id,omitzero"  jsonschema:"A thing to hold, such as a lot. The facts about it are suspect."`
}

// Check refuses a window that cannot be read, or that ends before it starts.
func (in Scope) Check() error {
	// Whether a date comes before a time depends on the zone, so that waits for readScope.
	if len(in.From) == len(time.DateOnly) != (len(in.To) == len(time.DateOnly)) {
		_, _, badFrom := suspectWindow(policy.Scope{From: in.From})
		_, _, badTo := suspectWindow(policy.Scope{To: in.To})
		return cmp.Or(badFrom, badTo)
	}
	_, _, err := suspectWindow(policy.Scope{From: in.From, To: in.To})
	return err
}

func (in Scope) named() int {
	return len(
		slices.DeleteFunc(
			[]bool{in.SourceID != "", len(in.FactIDs) > 0, in.ThingID != ""}, func(given bool) bool { return !given },
		),
	)
}

func readScope(v *engine.View, in Request, pack policy.Pack, zone string) (scope policy.Scope, err error) {
	scope = policy.Scope{From: in.From, To: in.To, Zone: zone, Sideways: in.Sideways}
	switch {
	case in.named() != 1:
		return scope, memory.FieldErrorf(
			memory.Invalid, "source_id", "Say what is suspect with exactly one of source_id, fact_ids and thing_id.",
		)
	case in.SourceID != "":
		if _, _, err := suspectWindow(scope); err != nil {
			return scope, err
		}
		scope.Source, err = v.SourceNamed("source_id", in.SourceID)
	case in.From != "" || in.To != "":
		err = memory.FieldErrorf(memory.Invalid, "from", "from and to go with source_id alone. Leave them out.")
	case in.ThingID != "":
		scope.Thing, err = v.ThingNamed("thing_id", in.ThingID)
		if v.Thing(scope.Thing).Type == pack.Recipient {
			err = memory.FieldErrorf(
				memory.Invalid, "thing_id", "%s is a %s, and a recall holds none. Name what was sent to them.",
				in.ThingID, pack.Recipient,
			)
		}
	default:
		scope.Facts, err = findFacts(v, in.FactIDs)
	}
	return scope, err
}

func findFacts(v *engine.View, ids []string) ([]graph.Seq, error) {
	facts := make([]graph.Seq, len(ids))
	for i, id := range ids {
		var err error
		facts[i], err = v.NodeNamed("fact_ids", id)
		if err != nil {
			return nil, err
		}
		if v.Kind(facts[i]) != graph.Fact {
			return nil, memory.FieldErrorf(
				memory.Invalid, "fact_ids", "%s is a %s, not a fact. Name the facts that it rests on.", id,
				v.Kind(facts[i]),
			)
		}
	}
	return lists.SortedSet(facts), nil
}

func shownScope(v *engine.View, scope policy.Scope) Scope {
	return Scope{
		SourceID: v.SourceID(scope.Source),
		From:     scope.From,
		To:       scope.To,
		FactIDs:  lists.Map(scope.Facts, v.ID),
		ThingID:  v.ThingID(scope.Thing),
	}
}

// suspectWindow returns the first and last instants of observing that a scope takes in. An open end is zero.
func suspectWindow(scope policy.Scope) (first, last time.Time, err error) {
	notATime := func(field, text string) error {
		return memory.FieldErrorf(
			memory.Invalid, field,
			"%s cannot be %.40q. Write a date as 2027-01-31, or a time as 2027-01-31T08:00:00Z.", field, text,
		)
	}
	zone := calendar.ZoneOrUTC(scope.Zone)
	first, _, err = calendar.ParseDayOrTime(scope.From, zone)
	if err != nil && scope.From != "" {
		return first, last, notATime("from", scope.From)
	}
	_, last, err = calendar.ParseDayOrTime(scope.To, zone)
	if err != nil && scope.To != "" {
		return first, last, notATime("to", scope.To)
	}
	if scope.To != "" && last.Before(first) {
		return first, last, memory.FieldErrorf(memory.Invalid, "to", "to is before from. Swap them, or leave one out.").
			OnForm("to is before the start. Swap them, or clear one.")
	}
	return first, last, nil
}

// factsInScope returns the facts in a scope, oldest first. The list is whole once the view's texts are fetched.
func factsInScope(v *engine.View, scope policy.Scope) *[]graph.Seq {
	return observedWithin(v, scope, factsAtAnyTime(v, scope))
}

// factsAtAnyTime is factsInScope for a scope with no window.
func factsAtAnyTime(v *engine.View, scope policy.Scope) []graph.Seq {
	var facts []graph.Seq
	switch {
	case scope.Source != 0:
		saidByOther := func(s graph.Seq) bool { return v.From(s) != scope.Source }
		facts = slices.DeleteFunc(slices.Clone(v.VersionsOf(scope.Source)), saidByOther)
	case scope.Thing != 0:
		notAFact := func(s graph.Seq) bool { return v.Kind(s) != graph.Fact }
		facts = slices.DeleteFunc(slices.Clone(v.VersionsAbout(scope.Thing)), notAFact)
	default:
		facts = withCorrections(v, scope.Facts)
	}
	return slices.DeleteFunc(facts, func(s graph.Seq) bool { return wasMiscopied(v, s) })
}

// withCorrections adds the later copies of some readings, since putting a slip right does not make a reading sound.
func withCorrections(v *engine.View, facts []graph.Seq) []graph.Seq {
	all := slices.Clone(facts)
	for _, fact := range facts {
		for next := v.NextCopy(fact); next != 0; next = v.NextCopy(next) {
			all = append(all, next)
		}
	}
	return lists.SortedSet(all)
}

// wasMiscopied reports whether a fact is a record that a person corrected or unimported, and that nothing still rests
// on.
func wasMiscopied(v *engine.View, fact graph.Seq) bool {
	if v.Current(fact) {
		return false
	}
	takenBack := v.LastMark(fact, graph.Unimported).Revision
	if next := v.NextCopy(fact); takenBack == 0 && next != 0 {
		takenBack = v.Version(next).Revision
	}
	// A dependent that was written again only afterwards may have been rechecked by an agent, which frees nothing.
	stillRestsOnIt := func(link graph.Link) bool {
		dependent := graph.Seq(link.To)
		next := v.SupersededBy(dependent)
		return !v.Unimported(dependent) && (next == 0 || v.WriteOf(v.Version(next).Revision) > v.WriteOf(takenBack))
	}
	return takenBack != 0 && !slices.ContainsFunc(v.Follow(graph.ToDependents, int32(fact)), stillRestsOnIt)
}

// observedWithin keeps a fact that is undated, or whose day overlaps the window if only its day is known.
func observedWithin(v *engine.View, scope policy.Scope, facts []graph.Seq) *[]graph.Seq {
	if scope.From == "" && scope.To == "" {
		return &facts
	}
	from, to, _ := suspectWindow(scope)
	within := new([]graph.Seq)
	for _, fact := range facts {
		v.WithNodeText(fact, func(t memory.NodeText) {
			first, last, err := calendar.ParsePeriod(t.ObservedAt)
			overlaps := !last.Before(from) && (scope.To == "" || !first.After(to))
			if err != nil || overlaps {
				*within = append(*within, fact)
			}
		})
	}
	return within
}

// LateFacts returns the facts in the recall's scope that are newer than its findings. The list is whole once the view's
// texts are fetched.
func (r View) LateFacts() *[]graph.Seq {
	isKnown := func(s graph.Seq) bool { return s <= r.Record.Seen.Versions }
	return observedWithin(r.View, r.Record.Scope, slices.DeleteFunc(factsAtAnyTime(r.View, r.Record.Scope), isKnown))
}
