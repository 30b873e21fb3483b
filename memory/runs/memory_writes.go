package runs

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/values"
)

// What an agent writes to memory while it is exposed is tainted by that exposure, so memory launders nothing.

// VerbExposed has the ref of the first node that stands for an agent's exposure as its subject.
const VerbExposed memory.Verb = "node.exposed"

// writer is an agent that is about to write, with the exposure that taints it.
type writer struct {
	exposed wholeExposure
	// finder is nil if the request names no run.
	finder *finder
}

// withExposedWriter calls do if the caller is an agent whose request is exposed to untrusted text. A request that
// names no run is exposed to all that the agent's runs have read of late.
func (s *Service) withExposedWriter(tx *engine.Tx, do func(writer) error) error {
	caller := tx.Caller
	// Most agents never have a run, and this spares them a query.
	if !memory.IsAgentID(caller.Source) || tx.FindSource(unknownSource(caller.Source).ID) == 0 {
		return nil
	}
	ifExposed := func(run Stored, known *state) error {
		exposed, err := s.exposureOf(tx, run, known)
		if err != nil || !exposed.taints(tx.View) {
			return err
		}
		w := writer{exposed: exposed}
		if run.ID != "" {
			if w.finder, err = s.newFinder(tx, run, known); err != nil {
				return err
			}
		}
		return do(w)
	}
	if caller.Run == "" {
		return ifExposed(Stored{Agent: caller.Source, InheritsSince: tx.Now.Add(-allRunsWindow)}, &state{})
	}
	return s.withRun(tx.Ctx, caller, caller.Run, ifExposed)
}

// copies reports whether all the words of a fact stand in trusted observations of the run.
func (w writer) copies(text memory.NodeText) (bool, error) {
	if w.finder == nil || memory.IsBlank(text.Content) {
		return false, nil
	}
	words := slices.DeleteFunc([]string{text.Content, text.Quote, text.Author, text.URL, text.Note}, memory.IsBlank)
	untrusted, err := w.finder.withoutTrusted(lists.Map(words, values.Of))
	return len(untrusted) == 0, err
}

// ExposedSource is the engine's rule of that name.
func (s *Service) ExposedSource(tx *engine.Tx, text memory.NodeText) (source graph.SourceSeq, err error) {
	err = s.withExposedWriter(tx, func(w writer) error {
		copied, err := w.copies(text)
		if !copied {
			source = tx.FindSource(unknownSource(tx.Caller.Source).ID)
		}
		return err
	})
	return source, err
}

// TaintWrites makes each node that an exposed agent writes rest on its exposure.
func (s *Service) TaintWrites(tx *engine.Tx) error {
	isDeclared := func(version graph.Version) bool { return !version.Traced }
	if !slices.ContainsFunc(tx.Entry.Records.Versions, isDeclared) {
		return nil
	}
	return s.withExposedWriter(tx, func(w writer) error {
		for i := range tx.Entry.Records.Versions {
			version := &tx.Entry.Records.Versions[i]
			if version.Kind == graph.Fact {
				copied, err := w.copies(tx.Entry.Versions[i])
				if err != nil {
					return err
				}
				if copied {
					continue
				}
			}
			nodes, stored := w.exposed.storedNodes(tx.View)
			if !stored {
				return engine.WriteFirst(s.addExposure)
			}
			version.Parents = lists.Distinct(slices.Concat(version.Parents, nodes))
		}
		return nil
	})
}

func (s *Service) addExposure(tx *engine.Tx) error {
	return s.withExposedWriter(tx, func(w writer) error {
		_, err := w.exposed.addNodes(tx)
		if added := tx.Entry.Records.Versions; len(added) > 0 {
			tx.Record(VerbExposed, added[len(added)-1].ID+"@1", 1, "")
		}
		return err
	})
}

// ProtectTraced refuses an entry that would rewrite what Stale saw in a run, or clear its taint. It looks at the
// entry's records, so it holds for every operation.
func ProtectTraced(tx *engine.Tx) error {
	isStoredTraced := func(s graph.Seq) bool { return s != 0 && !tx.Draft.IsNew(s) && tx.Traced(s) }
	isRecord := func(s graph.Seq) bool {
		return isStoredTraced(s) && tx.Kind(s) == graph.Fact && !memory.IsExposureID(tx.ID(s))
	}
	for _, version := range tx.Entry.Records.Versions {
		if version.Traced {
			continue
		}
		if isStoredTraced(version.Supersedes) {
			return tracedRefusal(tx, version.Supersedes)
		}
		// A record may hold an echo of what the agent sent, which would pass for the tool's own word.
		if record, found := lists.Find(version.Parents, isRecord); found {
			return memory.FieldErrorf(memory.Conflict, "depends_on",
				"%s is a record from a run, and only the actions of runs can rest on one. Remember what it says as a fact.",
				tx.ID(record))
		}
	}
	for _, mark := range tx.Entry.Records.Marks {
		if !isStoredTraced(mark.Version) || tx.Kind(mark.Version) == graph.Action {
			continue
		}
		raisesAlarm := mark.Kind == graph.Retracted || mark.Kind == graph.Erased || mark.Kind == graph.Outlived
		if !raisesAlarm || !isRecord(mark.Version) {
			return tracedRefusal(tx, mark.Version)
		}
	}
	return nil
}

func tracedRefusal(tx *engine.Tx, traced graph.Seq) error {
	if tx.Kind(traced) == graph.Action {
		return memory.Errorf(memory.Conflict,
			"%s is a call that an agent made in a run, so it cannot be reworded or rechecked. "+
				"It is judged afresh when the agent has read again and repeats the call, or a person can approve it.",
			tx.ID(traced))
	}
	return memory.Errorf(memory.Conflict,
		"%s records what an agent read in a run, so it cannot be changed or endorsed. "+
			"Approve the action that rests on it, or change the trust of its source.", tx.ID(traced))
}
