package recalls

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/things"
	"stale/views/parts"
	"stale/views/ui"
)

// Form starts a recall, or amends one.
type Form struct {
	By       things.Suspicion `json:"by"`
	Find     string           `json:"find"`
	SourceID string           `json:"source_id"`
	FactIDs  []string         `json:"fact_ids"`
	ThingID  string           `json:"thing_id"`
	// From and To are in the workspace's time zone.
	From     string `json:"from"`
	To       string `json:"to"`
	Pack     string `json:"pack"`
	Reason   string `json:"reason"`
	Sideways bool   `json:"sideways"`
	Basis    string `json:"basis"`

	Step string `json:"step"`
	// Previewed comes with the button that applies the form. It is the Fingerprint of what was shown.
	Previewed string `json:"previewed"`
	// Mocked is Previewed for the button that runs a mock recall.
	Mocked string `json:"mocked"`
}

// FormOf returns the form of a recall as it stands, with its window in a time zone.
func FormOf(b *recall.Board, zone *time.Location) Form {
	first, _, _ := calendar.ParseDayOrTime(b.From, b.Zone)
	_, last, _ := calendar.ParseDayOrTime(b.To, b.Zone)
	form := Form{
		SourceID: b.SourceID,
		FactIDs:  b.FactRefs,
		ThingID:  b.ThingID,
		From:     clock(first, zone),
		To:       clock(last, zone),
		Pack:     b.Pack,
		Reason:   b.Reason,
		Sideways: b.Sideways,
		Basis:    b.Basis,
	}
	form.By = form.Suspicion()
	return form
}

// clock spells a time as a datetime-local field does. The zero time leaves the field empty.
func clock(at time.Time, zone *time.Location) string {
	if at.IsZero() {
		return ""
	}
	return at.In(zone).Format("2006-01-02T15:04")
}

// Suspicion goes by what a link has filled in, unless the form says.
func (f Form) Suspicion() things.Suspicion {
	switch {
	case f.By != "":
		return f.By
	case len(f.FactIDs) > 0:
		return things.SuspectFacts
	case f.ThingID != "":
		return things.SuspectThing
	default:
		return things.SuspectSource
	}
}

// Chosen holds the ids that go with the form's Suspicion.
func (f Form) Chosen() []string {
	ids := map[things.Suspicion][]string{
		things.SuspectSource: {f.SourceID},
		things.SuspectFacts:  f.FactIDs,
		things.SuspectThing:  {f.ThingID},
	}
	return slices.DeleteFunc(slices.Clone(ids[f.Suspicion()]), func(id string) bool { return id == "" })
}

// Bounds turns the two times into a window. The last minute counts whole, as the form cannot name its seconds.
func Bounds(from, to time.Time) (first, last string) {
	if !from.IsZero() {
		first = from.Format(time.RFC3339)
	}
	if !to.IsZero() {
		last = parts.EndOfMinute(to).Format(time.RFC3339Nano)
	}
	return first, last
}

// Fingerprint covers all that a preview depends on.
func Fingerprint(in recall.Request) string {
	fields := []string{in.Pack, strconv.FormatBool(in.Sideways), in.SourceID, in.From, in.To, in.ThingID}
	return memory.Digest(append(fields, slices.Sorted(slices.Values(in.FactIDs))...)...)
}

// AsItStands is the request that would start a recall like this one.
func AsItStands(b *recall.Board) recall.Request {
	in := recall.Request{Pack: b.Pack, Reason: b.Reason, Sideways: b.Sideways, Scope: b.Scope}
	in.FactIDs = b.FactRefs
	return in
}

type FormPage struct {
	Shell ui.Shell
	// Board is the recall to amend, and nil for a new one.
	Board    *recall.Board
	Form     Form
	Packs    policy.Packs
	Suspects *things.Suspects
	// Preview is what Previewed would find.
	Preview   *recall.Summary
	Previewed recall.Request
	Refusal   *memory.Error
}

func (p FormPage) address() string {
	if p.Board != nil {
		return parts.RecallPath(p.Shell.Workspace, p.Board.ID) + "/amend"
	}
	return p.Shell.Workspace.Path(parts.NewRecallPage)
}

func (p FormPage) pack() policy.Pack {
	if p.Board != nil {
		return p.Board.Policy
	}
	pack, _ := p.Packs.Find(cmp.Or(p.Form.Pack, p.Packs[0].Name))
	return pack
}

// suspicions holds the words of each way to say what is suspect.
var suspicions = map[things.Suspicion]struct{ tab, legend, search, field, none string }{
	things.SuspectSource: {
		"A source",
		"The source whose facts are suspect",
		"Search sources",
		"source_id",
		"Choose the source that failed.",
	},
	things.SuspectFacts: {
		"Chosen facts",
		"The facts that are suspect",
		"Search facts, or the code of a batch",
		"fact_ids",
		"Tick at least one fact.",
	},
	things.SuspectThing: {
		"A thing",
		"The thing to hold, such as a lot",
		"Search things by code or name",
		"thing_id",
		"Choose the thing to hold.",
	},
}

// Unchosen is the refusal of a form that names nothing as suspect.
func (f Form) Unchosen() error {
	words := suspicions[f.Suspicion()]
	return memory.FieldErrorf(memory.Invalid, words.field, "%s", cmp.Or(words.none, "Say what is suspect."))
}

func (p FormPage) tabs() (tabs []ui.Tab) {
	for _, by := range p.Form.By.Values() {
		suspicion := things.Suspicion(by)
		tabs = append(
			tabs,
			ui.Tab{
				Label:   suspicions[suspicion].tab,
				Href:    parts.Address(p.address(), "by", by),
				Current: suspicion == p.Form.Suspicion(),
			},
		)
	}
	return tabs
}
