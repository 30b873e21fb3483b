package memory

import (
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// countLaterNotes counts what has been noted on the versions since they were erased, such as how an action ended.
// The notes of review items are counted with the items.
func (r *reading) countLaterNotes(doomed *Doomed, versions []graph.Seq) {
	for _, s := range versions {
		erasure := r.LastMark(s, graph.Erased)
		if erasure.Seq == 0 {
			continue
		}
		for _, m := range r.MarksOn(s) {
			mark := r.Mark(m)
			if mark.Version != s || mark.Revision <= erasure.Revision || mark.Item != "" {
				continue
			}
			r.withMarkText(m, func(text MarkText) {
				if text != (MarkText{}) {
					doomed.laterNotes++
				}
			})
		}
	}
}

// planReasons finds the reasons given for replacing a doomed version, since they tend to repeat it.
func (r *reading) planReasons(plan *erasurePlan) {
	plan.reasons = nil
	gone := among(plan.Versions)
	results := lists.Map(plan.Annotated, func(item ItemRecord) graph.Seq { return item.Result })
	for _, s := range sortedSet(slices.Concat(plan.Successors, results)) {
		if s == 0 || gone(s) {
			continue
		}
		r.withNodeText(s, func(text NodeText) {
			if text.Note != "" && text.Note != takeoverNote {
				plan.reasons = append(plan.reasons, s)
			}
		})
	}
}

// recallNotes returns the marks that keep what people wrote in recalls.
func (r *reading) recallNotes() []graph.Mark {
	var notes []graph.Mark
	for m := graph.MarkSeq(1); r.HasRecalls() && m <= r.Totals().Marks; m++ {
		if r.Mark(m).Kind == graph.Noted {
			notes = append(notes, r.Mark(m))
		}
	}
	return notes
}

// planRecallNotes finds the notes of a doomed recall, speaker or thing, and those that spell out a doomed name or fact.
func (r *reading) planRecallNotes(plan *erasurePlan, names *[]string) {
	plan.recallNotes = nil
	for _, mark := range r.recallNotes() {
		r.withMarkText(mark.Seq, func(text MarkText) {
			mentioned := func(phrase string) bool { return hasPhrase(text.Note, phrase) }
			belongs := mark.Item == plan.recall || slices.Contains(plan.Speakers, mark.By) ||
				slices.Contains(plan.allThings(), mark.Thing)
			repeats := slices.ContainsFunc(*names, mentioned) || slices.ContainsFunc(plan.Wordings, mentioned)
			if text.Note != "" && (belongs || repeats) {
				plan.recallNotes = append(plan.recallNotes, mark.Seq)
			}
		})
	}
}

// hasPhrase ignores letter case, and does not find "Ann" in "planned".
func hasPhrase(text, phrase string) bool {
	text = strings.ToLower(text)
	phrase = strings.ToLower(phrase)
	// Only Latin letters and digits join up, since some scripts put no spaces between words.
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && (text[at] >= 'a' && text[at] <= 'z' || text[at] >= '0' && text[at] <= '9')
	}
	for from := 0; phrase != ""; from++ {
		found := strings.Index(text[from:], phrase)
		if found < 0 {
			break
		}
		from += found
		if !inWord(from-1) && !inWord(from+len(phrase)) {
			return true
		}
	}
	return false
}

// marksAbout returns the marks whose notes may speak of what is doomed.
func (r *reading) marksAbout(plan *erasurePlan) []graph.MarkSeq {
	marks := slices.Clone(plan.recallNotes)
	gone := among(plan.Versions)
	for _, line := range distinct(lists.Map(plan.Versions, r.Line)) {
		for _, m := range r.MarksOn(line) {
			// The note beside a recall's mark is about the whole recall, and not about this fact.
			if gone(r.Mark(m).Version) && !r.Mark(m).Kind.OfRecall() {
				marks = append(marks, m)
			}
		}
	}
	// An item that was decided and reopened has marks that its record no longer names.
	items := lists.Map(slices.Concat(plan.Items, plan.Annotated), func(item ItemRecord) string { return item.ID })
	isItem := among(items)
	for m := graph.MarkSeq(1); len(items) > 0 && m <= r.Totals().Marks; m++ {
		if isItem(r.Mark(m).Item) {
			marks = append(marks, m)
		}
	}
	for _, speaker := range plan.Speakers {
		marks = append(marks, r.MarksOnSource(speaker)...)
	}
	return sortedSet(marks)
}

// notedAbout returns the revisions whose notes may speak of what is doomed.
func (r *reading) notedAbout(plan *erasurePlan) []int64 {
	return slices.Concat(
		lists.Map(slices.Concat(plan.Versions, plan.reasons), func(s graph.Seq) int64 { return r.Version(s).Revision }),
		lists.Map(r.marksAbout(plan), func(m graph.MarkSeq) int64 { return r.Mark(m).Revision }))
}
