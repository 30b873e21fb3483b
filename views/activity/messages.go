package activity

import (
	"strings"

	"stale/memory/reports"
	"stale/views/parts"
	"stale/views/ui"
)

// onMessages says what reading messages did, as in "ingested a message and replaced 3 facts".
func onMessages(w ui.Workspace, d reports.ActivityRow, verb phrase) []phrase {
	messages := phrase{words: "a message", href: parts.MessagePath(w, d.Subject)}
	if d.Count > 1 {
		messages = phrase{words: ui.Plural(d.Count, "message"), href: w.Path("/inbox")}
	}
	effects := countEffects(d.Effects)
	if len(effects) == 0 {
		return []phrase{verb, messages, own("and changed no fact")}
	}
	return []phrase{verb, messages, own("and " + strings.Join(effects, ", "))}
}

func countEffects(effects *reports.MessageEffects) []string {
	var counts []string
	if effects.Replaced > 0 {
		counts = append(counts, "replaced "+ui.Plural(effects.Replaced, "fact"))
	}
	if effects.Retracted > 0 {
		counts = append(counts, "retracted "+ui.Plural(effects.Retracted, "fact"))
	}
	if effects.Added > 0 {
		counts = append(counts, "added "+ui.Plural(effects.Added, "fact"))
	}
	if effects.Queued > 0 {
		counts = append(counts, "sent "+ui.Plural(effects.Queued, "change")+" to review")
	}
	return counts
}

func changePhrases(w ui.Workspace, change reports.FactChange) []phrase {
	switch {
	case change.Old == nil:
		return []phrase{own("Added"), nodeLink(w, change.New)}
	case change.New == nil:
		return []phrase{own("Retracted"), nodeLink(w, change.Old)}
	default:
		return []phrase{own("Replaced"), nodeLink(w, change.Old), own("with"), nodeLink(w, change.New)}
	}
}

// effectsText is for an export. It has a line of counts, and then one for each change, with no text shortened.
func effectsText(effects *reports.MessageEffects) string {
	lines := []string{strings.Join(countEffects(effects), ", ")}
	for _, change := range effects.Changes {
		switch {
		case change.Old == nil:
			lines = append(lines, "Added “"+change.New.Content+"”")
		case change.New == nil:
			lines = append(lines, "Retracted “"+change.Old.Content+"”")
		default:
			lines = append(lines, "Replaced “"+change.Old.Content+"” with “"+change.New.Content+"”")
		}
	}
	if effects.More > 0 {
		lines = append(lines, "and "+ui.Number(effects.More)+" more")
	}
	return strings.Join(lines, "\n")
}
