package recall

import (
	"cmp"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/recall/policy"
)

// rebase writes each reaffirmed decision again without its suspect supports, and gives them back to
// one that is no longer reaffirmed. It moves to no newer version of any other parent, so what was
// stale for another reason stays stale.
func (s *Service) rebase(tx *engine.Tx, record *Record, file *policy.File) error {
	elsewhere, err := s.suspectElsewhere(tx, record)
	if err != nil {
		return err
	}
	standing := reaffirmedNodes(tx, file)
	latest := func(s graph.Seq) graph.Seq {
		s = policy.AfterRebasing(tx.Graph, s)
		return cmp.Or(tx.Draft.Successor(s), s)
	}
	for _, judgment := range file.Judgments {
		old := policy.AfterRebasing(tx.Graph, judgment.Decision)
		if !tx.Current(old) {
			continue
		}
		stands := standing[tx.FirstVersion(old)]
		suspect := lists.Map(judgment.Suspect, latest)
		parents := lists.Map(tx.Parents(old), latest)
		setAside := lists.Map(tx.Relevance(old).SetAside, latest)
		kept := slices.Concat(parents, lists.Without(suspect, parents))
		if stands {
			suspect = slices.DeleteFunc(suspect, func(s graph.Seq) bool { return elsewhere[supportOf(tx, old, s)] })
			// It stands on what was counted, so a support that an earlier recall set aside comes back.
			back := slices.DeleteFunc(slices.Clone(setAside), func(s graph.Seq) bool {
				_, contested := elsewhere[supportOf(tx, old, s)]
				return contested || !slices.Contains(lists.Map(judgment.Counted(), latest), s)
			})
			kept = slices.Concat(lists.Without(parents, suspect), back)
		}
		// One that does not stand, and has nothing to take back, stays on the versions that it had.
		if !slices.Equal(kept, tx.Parents(old)) && (stands || len(kept) > len(parents)) {
			rebaseOn(tx, old, kept, lists.Without(slices.Concat(setAside, parents), kept), rebasingNote(record.ID, stands))
		}
	}
	return nil
}

// reaffirmedNodes says of each judged decision, by its line, whether all its judged versions are reaffirmed.
func reaffirmedNodes(tx *engine.Tx, file *policy.File) map[graph.Seq]bool {
	standing := map[graph.Seq]bool{}
	for _, judgment := range file.Judgments {
		stands, judged := standing[tx.FirstVersion(judgment.Decision)]
		standing[tx.FirstVersion(judgment.Decision)] = judgment.Disposition == policy.Reaffirmed && (stands || !judged)
	}
	return standing
}

// supportLink is a decision and one of its supports, each in any version.
type supportLink struct{ decision, support graph.Seq }

func supportOf(tx *engine.Tx, decision, support graph.Seq) supportLink {
	return supportLink{tx.FirstVersion(decision), tx.Draft.FirstVersion(support)}
}

// suspectElsewhere returns the supports that other open recalls find suspect, and whether one of those needs it to stay
// a parent. Two that disagree would otherwise undo each other's rebasing without end. One that is running has its say when it is done.
func (s *Service) suspectElsewhere(tx *engine.Tx, record *Record) (map[supportLink]bool, error) {
	open, err := s.store.OpenRecalls(tx.Ctx, record.Workspace)
	if err != nil {
		return nil, err
	}
	stays := map[supportLink]bool{}
	for _, other := range open {
		if other.ID == record.ID || other.State != Ready {
			continue
		}
		file, err := s.recallFile(tx.Ctx, &other)
		if err != nil {
			return nil, err
		}
		standing := reaffirmedNodes(tx, file)
		for _, judgment := range file.Judgments {
			for _, s := range judgment.Suspect {
				link := supportOf(tx, judgment.Decision, s)
				stays[link] = stays[link] || !standing[link.decision]
			}
		}
	}
	return stays, nil
}

func rebasingNote(id string, stands bool) string {
	if stands {
		return "Reaffirmed by recall " + id + ", without its suspect evidence."
	}
	return "No longer reaffirmed by recall " + id + ", so it rests on its suspect evidence again."
}

// rebaseOn drafts the next version of a node on other parents. Its text is copied when texts are next fetched.
func rebaseOn(tx *engine.Tx, old graph.Seq, parents, setAside []graph.Seq, note string) graph.Seq {
	version := tx.Version(old)
	relevance := nodes.RelevanceAfter(tx, old, parents)
	relevance.SetAside = setAside
	relevance.Rebased = true
	version.Number++
	version.Supersedes = old
	version.Correction = false
	version.Parents = parents
	version.By = nodes.WritersKeeping(tx, old)
	version.Relevance = relevance.Stored()
	return tx.AddCopy(version, old, func(text *memory.NodeText) { text.Note = note })
}
