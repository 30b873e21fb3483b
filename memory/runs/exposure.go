package runs

import (
	"context"
	"maps"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/trust"
)

// exposure is the sources that a model has read from, in order. It holds trusted ones too, since a later quarantine
// must reach what was done after reading them.
type exposure struct {
	sources []string
	// digests holds, for each source, a digest of it and all before it.
	digests []string
	has     map[string]bool
}

func (e *exposure) add(sources ...string) {
	for _, source := range sources {
		if e.has[source] {
			continue
		}
		if e.has == nil {
			e.has = map[string]bool{}
		}
		var before string
		if len(e.digests) > 0 {
			before = e.digests[len(e.digests)-1]
		}
		e.has[source] = true
		e.sources = append(e.sources, source)
		e.digests = append(e.digests, memory.Digest(before, source))
	}
}

// lacking returns those of the sources that are not in the exposure.
func (e *exposure) lacking(sources []string) []string {
	return lists.Distinct(slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return e.has[source] }))
}

// wholeExposure is all that a call is exposed to. The two parts grow apart, so each has nodes of its own.
type wholeExposure struct {
	agent string
	// own is what the run has read. inherited is the rest: what its parents read, and the results that it awaits.
	own, inherited *exposure
}

const (
	// AllRuns as a parent stands for all the agent's runs of the last allRunsWindow.
	AllRuns       = "*"
	allRunsWindow = 24 * time.Hour
	// shareInterval is how often an active run adds all its exposure to its agent's again, to keep it in the window.
	shareInterval = 10 * time.Minute
	// maxInheritedSpeakers keeps the cost of an action from growing with all the mail that its agent has read.
	maxInheritedSpeakers = 200
)

// exposureOf returns all that a run is exposed to.
func (s *Service) exposureOf(tx *engine.Tx, run Stored, known *state) (wholeExposure, error) {
	named, since, err := s.namedExposure(tx.Ctx, tx.Caller, run)
	if err != nil {
		return wholeExposure{}, err
	}
	whole := wholeExposure{agent: run.Agent, own: &known.exposure, inherited: &exposure{}}
	for _, agent := range slices.Sorted(maps.Keys(since)) {
		shared, err := s.store.AgentSources(tx.Ctx, tx.Caller.WorkspaceID, agent, since[agent].Add(-shareInterval))
		if err != nil {
			return wholeExposure{}, err
		}
		whole.inherited.add(withFewSpeakers(tx.View, agent, whole.own.lacking(shared))...)
	}
	whole.inherited.add(whole.own.lacking(named)...)
	return whole, nil
}

// namedExposure returns the sources that a run awaits, or inherits from the parents that it has named. It also says
// from which agents, and since when, the run or those parents inherit everything.
func (s *Service) namedExposure(
	ctx context.Context, caller memory.Caller, run Stored,
) (sources []string, since map[string]time.Time, err error) {
	var lineage []Relative
	if len(run.Parents) > 0 {
		lineage, err = s.store.Lineage(ctx, caller.WorkspaceID, run.Parents)
	}
	since = map[string]time.Time{}
	for _, relative := range append(lineage, Relative{Stored: run}) {
		sources = slices.Concat(sources, relative.Sources, relative.Awaited)
		earliest, known := since[relative.Agent]
		if !relative.InheritsSince.IsZero() && (!known || relative.InheritsSince.Before(earliest)) {
			since[relative.Agent] = relative.InheritsSince
		}
	}
	return sources, since, err
}

// InheritedSources returns the sources that a run awaits or inherits. Some may be among those that it has read itself.
func (s *Service) InheritedSources(ctx context.Context, caller memory.Caller, run Stored) ([]string, error) {
	if err := memory.MayRead(caller, nil); err != nil {
		return nil, err
	}
	sources, since, err := s.namedExposure(ctx, caller, run)
	if err != nil {
		return nil, err
	}
	for _, agent := range slices.Sorted(maps.Keys(since)) {
		shared, err := s.store.AgentSources(ctx, caller.WorkspaceID, agent, since[agent].Add(-shareInterval))
		if err != nil {
			return nil, err
		}
		sources = append(sources, shared...)
	}
	return lists.Distinct(sources), nil
}

// withFewSpeakers puts the agent's unknown source in place of all but the newest speakers. Quarantined ones stay.
func withFewSpeakers(v *engine.View, agent string, sources []string) []string {
	var kept []string
	speakers := 0
	for _, source := range slices.Backward(sources) {
		isPlainSpeaker := trust.SpeakerParts(source) != nil && !v.Quarantined(v.FindSource(source))
		if isPlainSpeaker {
			speakers++
		}
		if !isPlainSpeaker || speakers <= maxInheritedSpeakers {
			kept = append(kept, source)
		}
	}
	if speakers > maxInheritedSpeakers {
		kept = append(kept, unknownSource(agent).ID)
	}
	slices.Reverse(kept)
	return kept
}

// taints reports whether anything in the exposure is untrusted now.
func (w wholeExposure) taints(v *engine.View) bool {
	isUntrusted := func(source string) bool { return !v.Trusted(v.FindSource(source)) }
	return slices.ContainsFunc(w.own.sources, isUntrusted) || slices.ContainsFunc(w.inherited.sources, isUntrusted)
}

// id is the same for equal exposures.
func (w wholeExposure) id() string {
	var ids []string
	for _, part := range w.parts() {
		ids = append(ids, w.nodeID(part, len(part.sources)))
	}
	return memory.Digest(ids...)[:nodeDigestLength]
}

func (w wholeExposure) parts() []*exposure {
	return slices.DeleteFunc([]*exposure{w.own, w.inherited}, func(part *exposure) bool { return len(part.sources) == 0 })
}

const nodeDigestLength = 24

// nodeID returns the id of the belief that stands for the first few sources of a part.
func (w wholeExposure) nodeID(part *exposure, count int) string {
	return memory.ExposurePrefix + memory.Digest(w.agent, part.digests[count-1])[:nodeDigestLength]
}

// storedNodes returns the nodes that stand for the exposure, and false if one is not in the graph yet.
func (w wholeExposure) storedNodes(v *engine.View) ([]graph.Seq, bool) {
	nodes := lists.Map(w.parts(), func(part *exposure) graph.Seq { return v.Find(w.nodeID(part, len(part.sources)), 0) })
	return nodes, !slices.Contains(nodes, 0)
}

// addNodes returns the nodes that stand for the exposure, after adding those that are new.
//
// Each source has one fact. A belief rests on the belief for the sources that were read before, and on the facts of
// those read since. So a run adds each source to the graph once, and runs that read the same sources share their nodes.
func (w wholeExposure) addNodes(tx *engine.Tx) ([]graph.Seq, error) {
	var nodes []graph.Seq
	for _, part := range w.parts() {
		known := len(part.sources)
		for known > 0 && tx.Draft.Find(w.nodeID(part, known), 0) == 0 {
			known--
		}
		var parents []graph.Seq
		if known > 0 {
			parents = append(parents, tx.Draft.Find(w.nodeID(part, known), 0))
		}
		if known == len(part.sources) {
			nodes = append(nodes, parents[0])
			continue
		}
		for _, source := range part.sources[known:] {
			fact, err := w.addFact(tx, source)
			if err != nil {
				return nil, err
			}
			parents = append(parents, fact)
		}
		belief := tracedVersion(tx, graph.Belief, w.nodeID(part, len(part.sources)))
		belief.Parents = parents
		nodes = append(nodes, tx.AddVersion(belief, memory.NodeText{Content: "All that the agent had read by then."}))
	}
	return nodes, nil
}

func (w wholeExposure) addFact(tx *engine.Tx, source string) (graph.Seq, error) {
	id := memory.ReadPrefix + memory.Digest(w.agent, source)[:nodeDigestLength]
	if known := tx.Draft.Find(id, 0); known != 0 {
		return known, nil
	}
	fact := tracedVersion(tx, graph.Fact, id)
	fact.From = tx.FindSource(source)
	if fact.From == 0 {
		return 0, memory.Internalf("a run has read from %s, which is no source", source)
	}
	return tx.AddVersion(fact, memory.NodeText{Content: "The agent had read something from this source."}), nil
}

// tracedVersion returns the first version of a node that Stale writes for the caller.
func tracedVersion(tx *engine.Tx, kind graph.Kind, id string) graph.Version {
	return graph.Version{ID: id, Number: 1, Kind: kind, By: []graph.SourceSeq{tx.Self()}, Traced: true}
}
