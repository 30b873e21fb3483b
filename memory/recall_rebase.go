package memory

import (
	"cmp"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// rebase writes each reaffirmed decision again without its suspect supports, and gives them back to
// one that is no longer reaffirmed. It moves to no newer version of any other parent, so what was
// stale for another reason stays stale.
func (d *draft) rebase(record *RecallRecord, file *recall.File) error {
	elsewhere, err := d.suspectElsewhere(record)
	if err != nil {
		return err
	}
	standing := d.standing(file)
	latest := func(s graph.Seq) graph.Seq {
		s = recall.AfterRebasing(d.View, s)
		return cmp.Or(d.Draft.Successor(s), s)
	}
	for _, judgment := range file.Judgments {
		old := recall.AfterRebasing(d.View, judgment.Decision)
		if !d.Current(old) {
			continue
		}
		stands, suspect := standing[d.Line(old)], lists.Map(judgment.Suspect, latest)
		parents, setAside := lists.Map(d.Parents(old), latest), lists.Map(d.Bearing(old).SetAside, latest)
		kept := slices.Concat(parents, without(suspect, parents))
		if stands {
			suspect = slices.DeleteFunc(suspect, func(s graph.Seq) bool { return elsewhere[d.supportOf(old, s)] })
			// It stands on what was counted, so a support that an earlier recall set aside comes back.
			back := slices.DeleteFunc(slices.Clone(setAside), func(s graph.Seq) bool {
				_, contested := elsewhere[d.supportOf(old, s)]
				return contested || !slices.Contains(lists.Map(judgment.Counted(), latest), s)
			})
			kept = slices.Concat(without(parents, suspect), back)
		}
		// One that does not stand, and has nothing to take back, stays on the versions that it had.
		if !slices.Equal(kept, d.Parents(old)) && (stands || len(kept) > len(parents)) {
			d.rebaseOn(old, kept, without(slices.Concat(setAside, parents), kept), rebasingNote(record.ID, stands))
		}
	}
	return nil
}

// standing says of each judged decision, by its line, whether all its judged versions are reaffirmed.
func (d *draft) standing(file *recall.File) map[graph.Seq]bool {
	standing := map[graph.Seq]bool{}
	for _, judgment := range file.Judgments {
		stands, judged := standing[d.Line(judgment.Decision)]
		standing[d.Line(judgment.Decision)] = judgment.Verdict == recall.Reaffirmed && (stands || !judged)
	}
	return standing
}

// supportLink is a decision and one of its supports, each in any version.
type supportLink struct{ decision, support graph.Seq }

func (d *draft) supportOf(decision, support graph.Seq) supportLink {
	return supportLink{d.Line(decision), d.Draft.Line(support)}
}

// suspectElsewhere returns the supports that other open recalls find suspect, and whether one of those needs it to stay
// a parent. Two that disagree would otherwise undo each other's rebasing without end. One that is running has its say when it is done.
func (d *draft) suspectElsewhere(record *RecallRecord) (map[supportLink]bool, error) {
	open, err := d.service.ledger.OpenRecalls(d.ctx, record.Workspace)
	if err != nil {
		return nil, err
	}
	stays := map[supportLink]bool{}
	for _, other := range open {
		if other.ID == record.ID || other.State != RecallReady {
			continue
		}
		file, err := d.service.recallFile(d.ctx, &other)
		if err != nil {
			return nil, err
		}
		standing := d.standing(file)
		for _, judgment := range file.Judgments {
			for _, s := range judgment.Suspect {
				link := d.supportOf(judgment.Decision, s)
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

// rebaseOn drafts the next version of a decision. Its text arrives when the draft is filled.
func (d *draft) rebaseOn(old graph.Seq, parents, setAside []graph.Seq, note string) {
	version, bearing := d.Version(old), d.bearingAfter(old, parents)
	bearing.SetAside, bearing.Rebased = setAside, true
	version.Number, version.Supersedes, version.Correction = version.Number+1, old, false
	version.Parents, version.By, version.Bearing = parents, d.writersKeeping(old), bearing.Stored()
	d.addCopy(version, old, func(text *NodeText) { text.Note = note })
}
