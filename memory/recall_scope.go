package memory

import (
	"slices"
	"time"

	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// RecallScope says what is suspect. Exactly one of SourceID, FactIDs and ThingID is given.
type RecallScope struct {
	SourceID string   `json:"source_id,omitzero" jsonschema:"The source whose facts are suspect, old versions too."`
	From     string   `json:"from,omitzero"      jsonschema:"With source_id: the first moment of observing that is suspect, in RFC 3339, or a date in UTC. Undated facts always are."`
	To       string   `json:"to,omitzero"        jsonschema:"With source_id: the last such moment, or a date, which counts whole."`
	FactIDs  []string `json:"fact_ids,omitzero"  jsonschema:"The facts that are suspect." max:"10000"`
	ThingID  string   `json:"thing_id,omitzero"  jsonschema:"A thing to hold, such as a lot. The facts about it are suspect."`
}

// Check refuses a window that cannot be read, or that ends before it starts.
func (in RecallScope) Check() error {
	_, _, err := suspectWindow(recall.Scope{From: in.From, To: in.To})
	return err
}

func (in RecallScope) named() int {
	return len(slices.DeleteFunc([]bool{in.SourceID != "", len(in.FactIDs) > 0, in.ThingID != ""}, func(given bool) bool { return !given }))
}

func (r *reading) recallScope(in RecallScope, sideways bool, pack recall.Pack) (scope recall.Scope, err error) {
	scope = recall.Scope{From: in.From, To: in.To, Sideways: sideways}
	switch {
	case in.named() != 1:
		return scope, FieldErrorf(Invalid, "source_id", "Say what is suspect with exactly one of source_id, fact_ids and thing_id.")
	case in.SourceID != "":
		if _, _, err := suspectWindow(scope); err != nil {
			return scope, err
		}
		scope.Source, err = r.findSource("source_id", in.SourceID)
	case in.From != "" || in.To != "":
		err = FieldErrorf(Invalid, "from", "from and to go with source_id alone. Leave them out.")
	case in.ThingID != "":
		if scope.Thing, err = r.findThing("thing_id", in.ThingID); r.Thing(scope.Thing).Type == pack.Recipient {
			err = FieldErrorf(Invalid, "thing_id", "%s is a %s, and a recall holds none. Name what was sent to them.", in.ThingID, pack.Recipient)
		}
	default:
		scope.Facts, err = r.findFacts(in.FactIDs)
	}
	return scope, err
}

func (r *reading) findFacts(ids []string) ([]graph.Seq, error) {
	facts := make([]graph.Seq, len(ids))
	for i, id := range ids {
		var err error
		if facts[i], err = r.find("fact_ids", id); err != nil {
			return nil, err
		}
		if r.Kind(facts[i]) != graph.Fact {
			return nil, FieldErrorf(Invalid, "fact_ids", "%s is a %s, not a fact. Name the facts that it rests on.", id, r.Kind(facts[i]))
		}
	}
	return sortedSet(facts), nil
}

func (r *reading) shownScope(scope recall.Scope) RecallScope {
	return RecallScope{SourceID: r.sourceID(scope.Source), From: scope.From, To: scope.To, FactIDs: lists.Map(scope.Facts, r.ID), ThingID: r.thingID(scope.Thing)}
}

// suspectWindow returns the first and last instants of observing that a scope takes in. An open end is zero.
func suspectWindow(scope recall.Scope) (first, last time.Time, err error) {
	notATime := func(field, text string) error {
		return FieldErrorf(Invalid, field, "%s cannot be %.40q. Write a date as 2027-01-31, or a time as 2027-01-31T08:00:00Z.", field, text)
	}
	if first, _, err = calendar.ParseDayOrTime(scope.From); err != nil && scope.From != "" {
		return first, last, notATime("from", scope.From)
	}
	if _, last, err = calendar.ParseDayOrTime(scope.To); err != nil && scope.To != "" {
		return first, last, notATime("to", scope.To)
	}
	if scope.To != "" && last.Before(first) {
		return first, last, FieldErrorf(Invalid, "to", "to is before from. Swap them, or leave one out.").
			OnForm("to is before the start. Swap them, or clear one.")
	}
	return first, last, nil
}

// suspects returns the facts in a scope, oldest first. The list is whole once the reading is filled.
func (r *reading) suspects(scope recall.Scope) *[]graph.Seq {
	switch {
	case scope.Source != 0:
		said := slices.DeleteFunc(slices.Clone(r.VersionsOf(scope.Source)), func(s graph.Seq) bool { return r.From(s) != scope.Source })
		return r.observedWithin(scope, said)
	case scope.Thing != 0:
		return new(slices.DeleteFunc(slices.Clone(r.VersionsAbout(scope.Thing)), func(s graph.Seq) bool { return r.Kind(s) != graph.Fact }))
	default:
		return new(slices.Clone(scope.Facts))
	}
}

// observedWithin keeps a fact that is undated, or whose day overlaps the window if only its day is known.
func (r *reading) observedWithin(scope recall.Scope, facts []graph.Seq) *[]graph.Seq {
	if scope.From == "" && scope.To == "" {
		return &facts
	}
	from, to, _ := suspectWindow(scope)
	within := new([]graph.Seq)
	for _, fact := range facts {
		r.withNodeText(fact, func(t NodeText) {
			if first, last, err := calendar.ParsePeriod(t.ObservedAt); err != nil || !last.Before(from) && (scope.To == "" || !first.After(to)) {
				*within = append(*within, fact)
			}
		})
	}
	return within
}
