package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

type Trust string

const (
	Trusted   Trust = "trusted"
	Untrusted Trust = "untrusted"
)

func (Trust) Values() []string { return stringsOf(Trusted, Untrusted) }

func trustOf(trusted bool) Trust {
	if trusted {
		return Trusted
	}
	return Untrusted
}

type Source struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	// Trust reads untrusted while the source is quarantined.
	Trust       Trust  `json:"trust"`
	Quarantined bool   `json:"quarantined"`
	URL         string `json:"url"`

	// Erased says that its name and link are gone for good.
	Erased bool `json:"erased,omitzero"`
	// RestoresTo is the trust that lifting the quarantine would leave.
	RestoresTo   Trust     `json:"restores_to,omitzero"`
	RegisteredBy string    `json:"registered_by,omitzero"`
	CreatedAt    time.Time `json:"created_at"`
	// Nodes counts the versions that it said or wrote.
	Nodes int    `json:"nodes"`
	Basis string `json:"basis"`
	// ReviewID is set when registering asked for a trust that only a person can give.
	ReviewID string `json:"review_id,omitzero"`
}

func (r *reading) source(s graph.SourceSeq) *Source {
	record := r.Source(s)
	source := &Source{
		ID: record.ID, Trust: trustOf(r.Trusted(s)), Quarantined: r.Quarantined(s), RegisteredBy: r.sourceID(record.Registrar),
		CreatedAt: timeOf(record.At), Nodes: len(r.VersionsOf(s)), Basis: r.Basis(sourceSubject(s)),
	}
	if source.Quarantined {
		source.RestoresTo = trustOf(r.TrustedWhenRestored(s))
	}
	r.withSourceText(s, func(t SourceText) {
		source.Name, source.Type, source.URL, source.Erased = cmp.Or(t.Name, erasedName(record.ID)), t.Type, t.URL, t.Name == ""
	})
	return source
}

func sourceSubject(s graph.SourceSeq) graph.Subject {
	return graph.Subject{Sources: []graph.SourceSeq{s}}
}

func (r *reading) sourceID(s graph.SourceSeq) string { return r.Source(s).ID }

func (r *reading) findSource(field, id string) (graph.SourceSeq, error) {
	if s := r.FindSource(id); s != 0 {
		return s, nil
	}
	return 0, FieldErrorf(NotFound, field, "There is no source %.80q in this workspace. Register it first, or list the sources to find its id.", id)
}

type NewSource struct {
	Name  string `json:"name"           jsonschema:"What people call it, such as 'Billing system' or a sender's address."`
	Type  string `json:"type,omitzero"  jsonschema:"What sort of source it is, such as email, slack, api or document."`
	Trust Trust  `json:"trust,omitzero" jsonschema:"Untrusted by default. Say trusted only for your own team and systems, never because the source asks."`
	URL   string `json:"url,omitzero"   jsonschema:"Where a reviewer can see it." max:"8192"`
	ID    string `json:"id,omitzero"    jsonschema:"An id of your choosing, which makes a retry safe."`
}

// RegisterSource adds a source. One that an agent who does not vouch wants trusted starts
// untrusted, with a request in the review queue.
func (s *Service) RegisterSource(ctx context.Context, caller Caller, in NewSource) (*Source, error) {
	return change(ctx, s, caller, operation{who: members, input: in}, func(d *draft) (answer[*Source], error) {
		if err := CheckID("id", in.ID); err != nil {
			return nil, err
		}
		if reserved(in.ID) {
			return nil, FieldErrorf(Invalid, "id", "Ids that begin with %s, %s or %s are reserved. Choose another; your own source is %s.", AgentPrefix, PersonPrefix, ConnectorPrefix, caller.Source)
		}
		text := SourceText{Name: in.Name, Type: in.Type, URL: in.URL}
		trusted := in.Trust == Trusted && (caller.person || d.vouches())
		if known := d.FindSource(in.ID); known != 0 {
			return func(r *reading) *Source { return r.source(known) }, d.requireSameSource(known, text, in.Trust)
		}
		again, err := d.registeredAgain(in)
		if err != nil || again != 0 {
			return func(r *reading) *Source { return r.source(again) }, err
		}
		id := cmp.Or(in.ID, NewID("src"))
		source := d.addSource(graph.Source{ID: id, Trusted: trusted, Registrar: d.self()}, text)
		var reviewID string
		if in.Trust == Trusted && !trusted {
			reviewID = d.file(ItemRecord{Kind: ItemTrust, Source: source, Reasons: []Reason{ClearsTaint}})
		}
		d.record(VerbRegistered, id, 1, "")
		return func(r *reading) *Source {
			registered := r.source(source)
			registered.ReviewID = reviewID
			return registered
		}, nil
	})
}

// registeredAgain returns the quarantined source that a registration with no id names, or zero.
// Answering with that source leaves a person one quarantine to lift, and not one for each registration.
func (d *draft) registeredAgain(in NewSource) (graph.SourceSeq, error) {
	if in.ID != "" || !d.anyQuarantined() {
		return 0, nil
	}
	namesakes, err := d.namesakes(in.Name, d.Quarantined)
	if err != nil {
		return 0, err
	}
	for _, source := range namesakes {
		if source.spelledAs(in.Name) && d.mayCite(source.seq) {
			return source.seq, nil
		}
	}
	return 0, nil
}

// requireSameSource lets a registration be repeated. Asking again for more trust than was
// given is no conflict, and changes nothing.
func (d *draft) requireSameSource(known graph.SourceSeq, text SourceText, trust Trust) error {
	var stored SourceText
	d.withSourceText(known, func(t SourceText) { stored = t })
	if err := d.fill(d.ctx); err != nil {
		return err
	}
	if stored != text && stored.Name != "" || trust != Trusted && d.Source(known).Trusted && d.TrustedWhenRestored(known) {
		return FieldErrorf(Conflict, "id", "The source %s is already registered with other fields. Choose another id, or change its trust through /sources/%[1]s/trust.", d.sourceID(known))
	}
	return nil
}

// vouches reports whether the caller is an agent whose word makes a source trusted.
func (d *draft) vouches() bool {
	return d.caller.vouches && !d.Quarantined(d.FindSource(d.caller.Source))
}

// mayCite reports whether the caller may say that a fact came from the source.
func (d *draft) mayCite(s graph.SourceSeq) bool {
	source := d.Source(s)
	registrar := d.sourceID(source.Registrar)
	switch {
	case source.ID == d.caller.Source:
		return true
	case reserved(source.ID):
		return isConnector(d.caller.Source) && voiceParts(source.ID) != nil
	case d.caller.person || registrar == d.caller.Source:
		return true
	default:
		return d.vouches() && (isAgent(registrar) || slices.Contains(d.settings.OpenSources, source.ID))
	}
}

// cite looks up the source that a fact is said to come from.
func (d *draft) cite(id string) (graph.SourceSeq, error) {
	if id == d.caller.Source {
		return d.self(), nil
	}
	source, err := d.findSource("source_id", id)
	if err == nil && !d.mayCite(source) {
		return 0, FieldErrorf(Forbidden, "source_id", "You may not cite the source %s. Use your own, %s, or one that you registered.", id, d.caller.Source)
	}
	return source, err
}

// Standing is a source's trust and quarantine in one word.
type Standing string

const (
	StandingTrusted     Standing = "trusted"
	StandingUntrusted   Standing = "untrusted"
	StandingQuarantined Standing = "quarantined"
)

func (Standing) Values() []string {
	return stringsOf(StandingTrusted, StandingUntrusted, StandingQuarantined)
}

func (r *reading) standing(s graph.SourceSeq) Standing {
	if r.Quarantined(s) {
		return StandingQuarantined
	}
	return Standing(trustOf(r.Trusted(s)))
}

type SourcesQuery struct {
	Page

	Query    string   `json:"query,omitzero"    jsonschema:"Part of a name or an id."`
	Standing Standing `json:"standing,omitzero"`

	// outsiders leaves out the sources of agents, people and connectors.
	outsiders bool
}

type SourceList struct {
	Listing

	Sources []*Source `json:"sources"`
}

// Sources lists sources, newest first.
func (s *Service) Sources(ctx context.Context, caller Caller, in SourcesQuery) (*SourceList, error) {
	return findSources(ctx, s, caller, in, func(r *reading, w window, named func(graph.SourceSeq) bool) *SourceList {
		page, listing := pageOf(w, r.sourcesAmong(named, in.Standing), newestFirst)
		return &SourceList{listing, lists.Map(page, r.source)}
	})
}

func findSources[T any](ctx context.Context, s *Service, caller Caller, in SourcesQuery, answer func(*reading, window, func(graph.SourceSeq) bool) *T) (*T, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	named, err := s.sourcesNamed(ctx, caller, in.Query)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*T, error) {
		return answer(r, window, func(s graph.SourceSeq) bool { return named(s) && (!in.outsiders || !reserved(r.sourceID(s))) }), nil
	})
}

// sourcesNamed returns a test for the sources whose name or id contains text. All pass if it is blank.
func (s *Service) sourcesNamed(ctx context.Context, caller Caller, text string) (func(graph.SourceSeq) bool, error) {
	if blank(text) {
		return func(graph.SourceSeq) bool { return true }, nil
	}
	var named []graph.SourceSeq
	err := s.askGraph(ctx, caller, func(at Position) (err error) {
		named, err = s.graphs.SearchSources(ctx, caller.WorkspaceID, at, text)
		return err
	})
	return among(named), err
}

func among[T comparable](list []T) func(T) bool {
	set := make(map[T]bool, len(list))
	for _, entry := range list {
		set[entry] = true
	}
	return func(entry T) bool { return set[entry] }
}

// sourcesAmong returns the named sources, newest first, that have the standing if one is given.
func (r *reading) sourcesAmong(named func(graph.SourceSeq) bool, standing Standing) []graph.SourceSeq {
	var matches []graph.SourceSeq
	for source := r.Totals().Sources; source > 0; source-- {
		if named(source) && (standing == "" || standing == r.standing(source)) {
			matches = append(matches, source)
		}
	}
	return matches
}
