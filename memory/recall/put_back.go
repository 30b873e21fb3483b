package recall

import (
	"maps"
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// putBack undoes a recall's rebasing for the facts that it no longer suspects, once it is amended or cancelled.
// Each decision gets its supports back. All that went stale only because of the rebasing is written again on the new
// versions, in the same words and with the same writers, so whatever else is wrong with it stays wrong.
func (s *Service) putBack(tx *engine.Tx, record *Record) error {
	cleared, stillSuspect, err := s.suspicionsAfter(tx, record)
	if err != nil {
		return err
	}
	p := &restoration{
		tx:        tx,
		isSuspect: lists.Contains(tx.Descendants(stillSuspect)),
		note:      "Put back as it stood before recall " + record.ID + ".",
		standsFor: map[graph.Seq]graph.Seq{},
		rewritten: map[graph.Seq]graph.Seq{},
	}
	exposed := tx.Descendants(cleared)
	p.isCleared = lists.Contains(slices.DeleteFunc(slices.Clone(exposed), p.isSuspect))
	for _, s := range exposed {
		if next := tx.SupersededBy(s); next != 0 && tx.Relevance(next).Rebased {
			p.include(tx.Newest(s))
		}
	}
	for at := 0; at < len(p.replaced); at++ {
		for child := range tx.Children(p.replaced[at]) {
			p.include(child)
		}
	}
	for _, s := range slices.Sorted(maps.Keys(p.standsFor)) {
		p.rewrite(s)
	}
	return tx.FetchTexts(tx.Ctx)
}

// suspicionsAfter returns the facts that a recall has suspected and that are sound after the write, and the facts
// that are not: those that any recall still suspects, and those that another has retracted by closing.
func (s *Service) suspicionsAfter(tx *engine.Tx, record *Record) (cleared, stillSuspect []graph.Seq, err error) {
	open, err := s.store.OpenRecalls(tx.Ctx, record.Workspace)
	for _, other := range open {
		if other.ID != record.ID {
			stillSuspect = append(stillSuspect, tx.Suspects(other.ID)...)
		}
	}
	var clearedNow []graph.Seq
	for _, mark := range tx.Entry.Records.Marks {
		switch mark.Kind {
		case graph.Cleared:
			clearedNow = append(clearedNow, mark.Version)
		case graph.Suspected:
			stillSuspect = append(stillSuspect, mark.Version)
		default:
		}
	}
	stillSuspect = append(stillSuspect, lists.Without(tx.Suspects(record.ID), clearedNow)...)
	for mark := range tx.MarksOfKind(graph.Suspected) {
		if mark.Item == record.ID {
			cleared = append(cleared, mark.Version)
		}
	}
	for mark := range tx.MarksOfKind(graph.Cleared) {
		if mark.Item != record.ID && tx.LastMark(mark.Version, graph.Retracted).Seq != 0 {
			stillSuspect = append(stillSuspect, mark.Version)
		}
	}
	return lists.Without(lists.SortedSet(cleared), stillSuspect), stillSuspect, err
}

type restoration struct {
	tx *engine.Tx
	// isSuspect holds for what rests on a fact that is still suspect, and isCleared for what rests only on cleared ones.
	isSuspect, isCleared func(graph.Seq) bool
	note                 string

	// standsFor maps each version whose dependents are to move to the current version of its node. replaced lists
	// its keys.
	standsFor map[graph.Seq]graph.Seq
	replaced  []graph.Seq
	// rewritten maps a current version to the one that the write leaves in its place.
	rewritten map[graph.Seq]graph.Seq
}

// include takes in a current version with the versions that it was rebased from. It stops at one that rests on a fact
// which is still suspect, since what rests on that one does need a recheck.
func (p *restoration) include(current graph.Seq) {
	tx := p.tx
	if !tx.Current(current) || tx.HasRun(current) || p.standsFor[current] != 0 {
		return
	}
	for s := current; ; s = tx.Version(s).Supersedes {
		p.standsFor[s] = current
		p.replaced = append(p.replaced, s)
		if !tx.Relevance(s).Rebased || p.isSuspect(tx.Version(s).Supersedes) {
			return
		}
	}
}

// rewrite returns the version to rest on in the place of s. It drafts that, after its parents, if it is new.
func (p *restoration) rewrite(s graph.Seq) graph.Seq {
	tx := p.tx
	current := p.standsFor[s]
	if current == 0 {
		return s
	}
	if p.rewritten[current] != 0 {
		return p.rewritten[current]
	}
	p.rewritten[current] = current
	setAside := tx.Relevance(current).SetAside
	stayAside := slices.DeleteFunc(slices.Clone(setAside), p.isCleared)
	comeBack := lists.Without(setAside, stayAside)
	parents := lists.Distinct(lists.Map(slices.Concat(tx.Parents(current), comeBack), p.rewrite))
	if !slices.Equal(parents, tx.Parents(current)) {
		p.rewritten[current] = rebaseOn(tx, current, parents, stayAside, p.note)
		// Only a decision that gets supports back was changed by the recall. The rest have just followed it.
		if len(comeBack) == 0 {
			drafted := tx.DraftedVersion(p.rewritten[current])
			relevance := drafted.RelevanceOrEmpty()
			relevance.Rebased = false
			drafted.Relevance = relevance.Stored()
		}
	}
	return p.rewritten[current]
}
