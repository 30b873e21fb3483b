package services_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/services"
)

// TestAgreesWithTheModel runs random operations on the real stores and on the model. After
// each, both must have accepted or refused it alike, and must give the same answers.
func TestAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	service, cold := stores.Service(t, services.Options{}), stores.Service(t, services.Options{})
	met := map[string]bool{}
	rapid.Check(t, func(rt *rapid.T) {
		m := newMachine(stores.World(t, service), met)
		for range 4 {
			m.addFact(rt)
			m.tick()
		}
		m.sign(rt)
		m.tick()
		rt.Repeat(map[string]func(*rapid.T){
			"add a fact":               m.addFact,
			"derive":                   m.derive,
			"derive again":             m.derive,
			"propose":                  m.propose,
			"propose again":            m.propose,
			"update a fact":            m.updateFact,
			"resolve":                  m.resolve,
			"resolve again":            m.resolve,
			"retract":                  m.retract,
			"change a source":          m.changeSource,
			"endorse":                  m.endorse,
			"decide":                   m.decide,
			"approve":                  m.approve,
			"revoke":                   m.revoke,
			"execute":                  m.execute,
			"handle":                   m.handle,
			"sign":                     m.sign,
			"cancel":                   m.cancel,
			"refund":                   m.refund,
			"update a fact again":      m.updateFact,
			"execute again":            m.execute,
			"open a page":              m.openPage,
			"approve from an old page": m.approveFromPage,
			"build a chain":            m.buildChain,
			"refund and execute":       m.refundAndExecute,
			"":                         m.compare,
		})
		// Another server has only the graph to go by.
		m.Services = cold
		for _, v := range m.versions {
			m.compareVersion(rt, v)
		}
		m.comparePast(rt)
		_, err := cold.Verify(t.Context(), m.Agent.WorkspaceID)
		require.NoError(rt, err)
	})
	for _, wanted := range []string{
		"stale", "tainted", "disputed", "repeat", "superseded", "retracted", "executed",
		"active", "withdrawn", "follow-up", "deep plan", "needs person", "queued",
		"covered under a standing approval", "executed under a standing approval", "cap-reached", "other-taint", "other-blockers", "revoked",
	} {
		assert.True(t, met[wanted], "the random runs never met %q", wanted)
	}
}

type machine struct {
	*memorytest.World
	model

	callers []memory.Caller
	// deputy may approve, like the reviewer, and is sometimes quarantined. member may not approve.
	deputy, member memory.Caller
	met            map[string]bool
	past           []*memory.Verdict
}

func newMachine(w *memorytest.World, met map[string]bool) *machine {
	m := &machine{World: w, met: met, model: model{clock: 1, sources: map[string]*modelSource{
		memorytest.Team: {id: memorytest.Team, trusted: true}, memorytest.Stranger: {id: memorytest.Stranger},
	}}}
	m.callers = []memory.Caller{w.Agent, w.Reviewer, w.As(memory.Agent("sales", memory.Member, true))}
	m.deputy = w.As(memory.Person("cy", "cy@example.com", memory.Admin))
	m.member = w.As(memory.Person("bo", "bo@example.com", memory.Member))
	memorytest.Must(
		w, w.Settings.Change, w.Reviewer,
		memory.SettingsChange{Approvers: []string{w.Reviewer.Source, m.deputy.Source}},
	)
	for _, caller := range append([]memory.Caller{m.deputy, m.member}, m.callers...) {
		m.sources[caller.Source] = &modelSource{id: caller.Source, trusted: true}
		require.NoError(w.T, w.Record(w.T.Context(), caller, func(context.Context) (memory.LoggedChange, error) {
			return memory.LoggedChange{Verb: "joined", NewAgent: &caller.Actor}, nil
		}))
	}
	m.addTypedSources()
	return m
}

// pick has rapid choose another operation when there is nothing to pick from.
func pick[T any](run *rapid.T, label string, from ...T) T {
	if len(from) == 0 {
		run.Skip("nothing to pick as " + label)
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(run, label)]
}

// pickVersion favours the newest versions, which makes deep graphs, and now and then ignores wanted, to be refused.
func (m *machine) pickVersion(t *rapid.T, may, wanted func(*modelVersion) bool) *modelVersion {
	careless := pick(t, "care", false, false, false, false, false, true)
	candidates := slices.DeleteFunc(
		slices.Clone(m.versions), func(v *modelVersion) bool { return !may(v) || !careless && !wanted(v) },
	)
	slices.Reverse(candidates)
	return pick(t, "version", candidates...)
}

func anyVersion(*modelVersion) bool { return true }

func isFact(v *modelVersion) bool { return v.node.kind == graph.Fact }

func isDerived(v *modelVersion) bool { return !isFact(v) }

func isAction(v *modelVersion) bool { return v.node.kind == graph.Action }

func isValid(v *modelVersion) bool { return v.status() == graph.StatusValid }

func isStale(v *modelVersion) bool { return v.status() == graph.StatusStale }

func isNewest(v *modelVersion) bool { return v.node.newest() == v }

func notValid(v *modelVersion) bool { return !isValid(v) }

// refusal holds the code of the first rule that forbids an operation.
type refusal struct{ code memory.Code }

func (r *refusal) when(forbidden bool, code memory.Code) *refusal {
	if r.code == 0 && forbidden {
		r.code = code
	}
	return r
}

func refuse(forbidden bool, code memory.Code) *refusal { return new(refusal).when(forbidden, code) }

// try reports whether the operation went through, as the model said it would.
func try[In, Out any](
	t *rapid.T, operation func(context.Context, memory.Caller, In) (Out, error), caller memory.Caller, in In,
	expected *refusal,
) (Out, bool) {
	out, err := operation(t.Context(), caller, in)
	if expected.code == 0 {
		require.NoError(t, err, "%s sent %+v", caller.Name, in)
	} else {
		require.True(t, expected.code.Is(err), "%s sent %+v, expecting %d: %v", caller.Name, in, expected.code, err)
	}
	return out, err == nil
}

func ask[In, Out any](
	t *rapid.T, m *machine, operation func(context.Context, memory.Caller, In) (Out, error), in In,
) Out {
	out, _ := try(t, operation, m.Agent, in, new(refusal))
	return out
}

func (m *machine) NewID() string { return fmt.Sprint("n", m.clock) }

func (m *machine) pickSource(t *rapid.T, caller memory.Caller) (source *modelSource, mayCite bool) {
	source = m.sources[pick(t, "source", memorytest.Team, "ticket", memorytest.Team, "ticket", memorytest.Stranger, caller.Source, "email")]
	return source, source.id == caller.Source || caller.IsPerson() || caller.Source == m.Agent.Source ||
		!m.sources[caller.Source].quarantined
}

func (m *machine) addFact(t *rapid.T) {
	caller := pick(t, "caller", m.callers...)
	source, mayCite := m.pickSource(t, caller)
	in := nodes.Statement{ID: m.NewID(), Kind: graph.Fact, Content: "a fact", SourceID: source.id}
	if _, ok := try(t, m.Nodes.Remember, caller, in, refuse(!mayCite, memory.Forbidden)); ok {
		m.add(
			&modelNode{kind: graph.Fact},
			modelVersion{
				id:      in.ID,
				number:  1,
				content: in.Content,
				saidAt:  m.clock,
				from:    source,
				by:      []*modelSource{m.sources[caller.Source]},
			},
		)
	}
}

func (m *machine) derive(t *rapid.T) {
	m.addDerived(t, pick(t, "kind", graph.Belief, graph.Decision), "")
}

func (m *machine) propose(t *rapid.T) { m.addDerived(t, graph.Action, pickPayload(t)) }

// buildChain rests an action on a belief on a belief, which random parents seldom do.
func (m *machine) buildChain(t *rapid.T) {
	base := pick(
		t,
		"fact",
		slices.DeleteFunc(slices.Clone(m.versions), func(v *modelVersion) bool { return !isFact(v) || notValid(v) })...)
	for _, kind := range []graph.Kind{graph.Belief, graph.Belief, graph.Action} {
		var payload string
		if kind == graph.Action {
			payload = pickPayload(t)
		}
		m.addOn(t, m.Agent, kind, payload, []*modelVersion{base}, []string{base.ref()})
		m.tick()
		base = m.versions[len(m.versions)-1]
	}
}

func pickPayload(t *rapid.T) string {
	return pick(t, "payload", `{"pay":1}`, `{"pay":2}`, `{"pay":3}`, "")
}

func pickText(t *rapid.T) string { return pick(t, "text", "one", "two", "three", "four") }

func (m *machine) pickParents(t *rapid.T, parents []*modelVersion) ([]*modelVersion, []string) {
	for range pick(t, "parents", 1, 2, 1, 3) {
		if parent := m.pickVersion(t, anyVersion, isValid); !slices.Contains(parents, parent) {
			parents = append(parents, parent)
		}
	}
	var refs []string
	for _, parent := range parents {
		refs = append(refs, parent.ref())
	}
	return parents, refs
}

func (m *machine) addDerived(t *rapid.T, kind graph.Kind, payload string) {
	caller := pick(t, "caller", m.callers...)
	parents, refs := m.pickParents(t, nil)
	m.addOn(t, caller, kind, payload, parents, refs)
}

func (m *machine) addOn(
	t *rapid.T, caller memory.Caller, kind graph.Kind, payload string, parents []*modelVersion, refs []string,
) {
	in := nodes.NewNode{
		Statement: nodes.Statement{ID: m.NewID(), Kind: kind, Content: pickText(t), DependsOn: refs},
		Payload:   jsontext.Value(payload),
	}
	if _, ok := try(t, m.Nodes.Add, caller, in, refuse(slices.ContainsFunc(parents, notValid), memory.Conflict)); ok {
		m.add(
			&modelNode{kind: kind},
			modelVersion{
				id:      in.ID,
				number:  1,
				content: in.Content,
				payload: payload,
				parents: parents,
				by:      []*modelSource{m.sources[caller.Source]},
			},
		)
	}
}

func (m *machine) updateFact(t *rapid.T) {
	caller, old := pick(t, "caller", m.callers...), m.pickVersion(t, isFact, (*modelVersion).current)
	source, mayCite := m.pickSource(t, caller)
	item := &modelItem{
		node:       old.node,
		source:     source,
		filer:      m.sources[caller.Source],
		content:    pick(t, "text", "one", "two", "three", ""),
		correction: rapid.Bool().Draw(t, "correction"),
	}
	item.saidAt = m.clock
	in := nodes.Update{
		ID:         old.id,
		SourceID:   source.id,
		NewContent: item.content,
		Retract:    item.content == "",
		Correction: item.correction,
	}
	moot := in.Retract && old.retracted
	change, ok := try(t, m.Nodes.Update, caller, in, refuse(!isNewest(old), memory.Conflict).
		when(!moot && old.retracted && !caller.IsPerson(), memory.Conflict).when(!moot && !mayCite, memory.Forbidden))
	stranger := !source.trusted || source.quarantined || !caller.IsPerson() && item.filer.quarantined
	switch {
	case !ok:
	case moot || !m.wouldChange(item):
		require.Equal(t, memory.Unchanged, change.Outcome)
	case stranger || !caller.IsPerson() && !in.Retract && old.tainted():
		require.Equal(t, memory.Queued, change.Outcome)
		m.met["queued"], item.id, item.disputes = true, change.ReviewID, !stranger
		equal := slices.IndexFunc(m.waiting, func(other *modelItem) bool {
			return other.node == item.node && other.source == source && other.content == item.content &&
				other.disputes == item.disputes &&
				other.correction == item.correction
		})
		if equal >= 0 {
			require.Equal(t, m.waiting[equal].id, item.id, "equal waiting changes are one item")
		} else {
			m.waiting = append(m.waiting, item)
		}
	default:
		m.applyItem(t, item, change)
	}
}

func (m *machine) wouldChange(item *modelItem) bool {
	old := item.node.newest()
	if item.content == "" {
		return !old.retracted
	}
	return old.retracted || old.from != item.source || old.content != item.content
}

func (m *machine) applyItem(t *rapid.T, item *modelItem, change *memory.Change) {
	old := item.node.newest()
	_, affected := m.dependents(old)
	require.Equal(t, memory.Applied, change.Outcome)
	require.Equal(t, affected, change.Affected)
	if item.content == "" {
		old.retracted = true
	} else {
		m.add(
			item.node,
			modelVersion{
				id:      change.Node.ID,
				number:  1,
				content: item.content,
				saidAt:  item.saidAt,
				from:    item.source,
				by:      []*modelSource{item.filer},
			},
		)
	}
	if item.content == "" || item.correction {
		m.alarm(func(v *modelVersion) bool { return v == old })
	}
}

func (m *machine) decide(t *rapid.T) {
	item := pick(t, "item", m.waiting...)
	in := review.Decision{
		ID:       item.id,
		Decision: pick(t, "ruling", review.Approve, review.Reject),
		Basis:    ask(t, m, m.Review.Item, memory.IDQuery{ID: item.id}).Basis,
	}
	caller := pick(t, "caller", m.Reviewer, m.Reviewer, m.Reviewer, m.Agent)
	expected := refuse(!caller.IsPerson(), memory.Forbidden)
	expected.when(in.Decision == review.Approve && item.outdated(), memory.Conflict)
	if change, ok := try(t, m.Review.Decide, caller, in, expected); ok {
		m.waiting = slices.DeleteFunc(m.waiting, func(other *modelItem) bool { return other == item })
		if in.Decision == review.Approve && m.wouldChange(item) {
			m.applyItem(t, item, change)
		}
	}
}

func (m *machine) owns(caller memory.Caller, v *modelVersion) bool {
	return caller.IsPerson() || v.node.versions[0].by[0].id == caller.Source
}

func (m *machine) resolve(t *rapid.T) {
	caller := pick(t, "caller", append(slices.Clone(m.callers), m.member)...)
	old := m.pickVersion(t, isDerived, isStale)
	in, followed := nodes.Resolution{ID: old.ref()}, old.followedParents()
	next := modelVersion{
		node:    old.node,
		id:      old.id,
		number:  old.number + 1,
		content: old.content,
		payload: old.payload,
		parents: followed,
	}
	switch pick(t, "edit", "none", "none", "reword", "rewire") {
	case "reword":
		in.NewContent = pickText(t)
		if isAction(old) {
			in.Payload = jsontext.Value(pickPayload(t))
		}
		next.content = in.NewContent
		if len(in.Payload) > 0 {
			next.payload = string(in.Payload)
		}
	case "rewire":
		next.parents, in.DependsOn = m.pickParents(t, slices.DeleteFunc(slices.Clone(followed), notValid))
	}
	dropped := slices.ContainsFunc(
		followed, func(parent *modelVersion) bool { return !slices.Contains(next.parents, parent) },
	)
	changed := dropped || len(next.parents) != len(followed) || next.content != old.content || next.payload != old.payload
	writes := changed || !isValid(old)
	isMember := caller.Source == m.member.Source
	mayApprove := caller.IsPerson() && !isMember
	_, ok := try(t, m.Nodes.Resolve, caller, in, refuse(!isNewest(old), memory.Conflict).
		when(isAction(old) && !m.owns(caller, old) && old.node.ran == nil, memory.Forbidden).
		when(old.retracted && !caller.IsPerson(), memory.Conflict).
		when(slices.ContainsFunc(next.parents, notValid), memory.Conflict).
		when(dropped && !caller.IsPerson(), memory.Forbidden).
		when(
			slices.ContainsFunc(next.parents, func(parent *modelVersion) bool { return parent == old || parent.restsOn(old) }),
			memory.Conflict,
		).
		when(changed && old.node.ran != nil, memory.Conflict).
		when(writes && !mayApprove && old.node.ran == nil && keepsReplacedValue(old, &next), memory.Conflict).
		when(writes && isMember && m.releases(old, &next), memory.Forbidden))
	if ok && writes {
		next.by = []*modelSource{m.sources[caller.Source]}
		if !caller.IsPerson() {
			next.by = append(
				next.by,
				slices.DeleteFunc(slices.Clone(old.by), func(by *modelSource) bool { return by.id == caller.Source })...)
		}
		m.add(old.node, next)
	}
}

func (m *machine) retract(t *rapid.T) {
	caller, old := pick(t, "caller", m.callers...), m.pickVersion(t, isDerived, (*modelVersion).current)
	_, ok := try(
		t, m.Nodes.Update, caller, nodes.Update{ID: old.ref(), Retract: true},
		refuse(!isNewest(old), memory.Conflict).
			when(!old.retracted && !m.owns(caller, old), memory.Forbidden).when(old.node.ran != nil, memory.Conflict),
	)
	if ok && !old.retracted {
		old.retracted = true
		if caller.IsPerson() && isAction(old) {
			m.reject(old)
		}
		m.alarm(func(v *modelVersion) bool { return v == old })
	}
}
