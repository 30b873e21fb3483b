package erase

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// countLaterNotes counts what has been noted on the versions since they were erased, such as how an action ended.
// The notes of review items are counted with the items.
func countLaterNotes(v *engine.View, scope *Scope, versions []graph.Seq) {
	for _, s := range versions {
		erasure := v.LastMark(s, graph.Erased)
		if erasure.Seq == 0 {
			continue
		}
		for _, m := range v.MarksOn(s) {
			mark := v.Mark(m)
			if mark.Version != s || mark.Revision <= erasure.Revision || mark.Item != "" {
				continue
			}
			v.WithMarkText(m, func(text memory.MarkText) {
				if text != (memory.MarkText{}) {
					scope.laterNotes++
				}
			})
		}
	}
}

// planReasons finds the reasons given for replacing a version in scope, since they tend to repeat its text.
func planReasons(v *engine.View, plan *erasurePlan) {
	plan.reasons = nil
	inScope := lists.Contains(plan.Versions)
	results := lists.Map(plan.Annotated, func(item memory.ItemRecord) graph.Seq { return item.Result })
	for _, s := range lists.SortedSet(slices.Concat(plan.Successors, results)) {
		if s == 0 || inScope(s) {
			continue
		}
		v.WithNodeText(s, func(text memory.NodeText) {
			if text.Note != "" && text.Note != takeoverNote {
				plan.reasons = append(plan.reasons, s)
			}
		})
	}
}

// recallNotes returns the marks that keep what people wrote in recalls.
func recallNotes(v *engine.View) []graph.Mark {
	return slices.Collect(v.MarksOfKind(graph.Noted))
}

// planRecallNotes finds the recall notes that belong to a recall, speaker or thing in scope, and those that repeat
// a name or a fact in scope. It must run after planThings, which collects the names.
func planRecallNotes(v *engine.View, plan *erasurePlan) {
	plan.recallNotes = nil
	for _, mark := range recallNotes(v) {
		v.WithMarkText(mark.Seq, func(text memory.MarkText) {
			mentioned := func(phrase string) bool { return hasPhrase(text.Note, phrase) }
			belongs := mark.Item == plan.recall || slices.Contains(plan.Speakers, mark.By) ||
				slices.Contains(plan.allThings(), mark.Thing)
			repeats := slices.ContainsFunc(plan.erasedNames, mentioned) || slices.ContainsFunc(plan.Wordings, mentioned)
			if text.Note != "" && (belongs || repeats) {
				plan.recallNotes = append(plan.recallNotes, mark.Seq)
			}
		})
	}
}

// hasPhrase reports whether text holds the phrase as whole words, in any letter case. "Ann" is not in "planned".
func hasPhrase(text, phrase string) bool {
	text = strings.ToLower(text)
	phrase = strings.ToLower(phrase)
	// Only Latin letters and digits join up, since some scripts put no spaces between words.
	inWord := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		c := text[at]
		return 'a' <= c && c <= 'z' || '0' <= c && c <= '9'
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

// marksAbout returns the marks whose notes may mention something in scope.
func marksAbout(v *engine.View, plan *erasurePlan) []graph.MarkSeq {
	marks := slices.Clone(plan.recallNotes)
	inScope := lists.Contains(plan.Versions)
	for _, first := range lists.Distinct(lists.Map(plan.Versions, v.FirstVersion)) {
		for _, m := range v.MarksOn(first) {
			// The note beside a recall's mark is about the whole recall, and not about this fact.
			if inScope(v.Mark(m).Version) && !v.Mark(m).Kind.OfRecall() {
				marks = append(marks, m)
			}
		}
	}
	// An item that was decided and reopened has marks that its record no longer names.
	items := lists.Map(slices.Concat(plan.Items, plan.Annotated), func(item memory.ItemRecord) string { return item.ID })
	isItem := lists.Contains(items)
	for m := graph.MarkSeq(1); len(items) > 0 && m <= v.Totals().Marks; m++ {
		if isItem(v.Mark(m).Item) {
			marks = append(marks, m)
		}
	}
	for _, speaker := range plan.Speakers {
		marks = append(marks, v.MarksOnSource(speaker)...)
	}
	for _, thing := range plan.allThings() {
		out, in := v.FlowMarks(thing)
		changes := slices.Concat(v.ThingEdits(thing), out, in)
		marks = append(marks, slices.DeleteFunc(changes, func(m graph.MarkSeq) bool { return !v.Mark(m).Kind.HasText() })...)
	}
	return lists.SortedSet(marks)
}

// revisionsWithNotes returns the revisions whose notes may mention something in scope.
func revisionsWithNotes(v *engine.View, plan *erasurePlan) []int64 {
	versions := slices.Concat(plan.Versions, plan.reasons)
	ofVersions := lists.Map(versions, func(s graph.Seq) int64 { return v.Version(s).Revision })
	ofMarks := lists.Map(marksAbout(v, plan), func(m graph.MarkSeq) int64 { return v.Mark(m).Revision })
	return slices.Concat(ofVersions, ofMarks)
}
