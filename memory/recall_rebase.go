package memory

import (
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// rebase writes each reaffirmed decision again without its suspect supports, and gives them back to
// one that is no longer reaffirmed. It moves to no newer version of any other parent, so what was
// stale for another reason stays stale.
func (d *draft) rebase(id string, file *recall.File) {
	standing, rebased := map[graph.Seq]bool{}, map[graph.Seq]graph.Seq{}
	for _, judgment := range file.Judgments {
		stands, judged := standing[d.Line(judgment.Decision)]
		standing[d.Line(judgment.Decision)] = judgment.Verdict == recall.Reaffirmed && (stands || !judged)
	}
	latest := func(s graph.Seq) graph.Seq {
		s = recall.AfterRebasing(d.View, s)
		return max(s, rebased[s])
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
			kept = without(parents, suspect)
		}
		// One that does not stand, and has nothing to take back, stays on the versions that it had.
		if !slices.Equal(kept, d.Parents(old)) && (stands || len(kept) > len(parents)) {
			rebased[old] = d.rebaseOn(old, kept, without(slices.Concat(setAside, parents), kept), rebasingNote(id, stands))
		}
	}
}

func rebasingNote(id string, stands bool) string {
	if stands {
		return "Reaffirmed by recall " + id + ", without its suspect evidence."
	}
	return "No longer reaffirmed by recall " + id + ", so it rests on its suspect evidence again."
}

// rebaseOn drafts the next version of a decision. Its text arrives when the draft is filled.
func (d *draft) rebaseOn(old graph.Seq, parents, setAside []graph.Seq, note string) graph.Seq {
	version, bearing := d.Version(old), d.bearingAfter(old, parents)
	bearing.SetAside, bearing.Rebased = setAside, true
	version.Number, version.Supersedes, version.Correction = version.Number+1, old, false
	version.Parents, version.By, version.Bearing = parents, d.writersKeeping(old), bearing.Stored()
	return d.addCopy(version, old, func(text *NodeText) { text.Note = note })
}
