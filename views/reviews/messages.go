package reviews

import (
	"cmp"
	"strings"

	"stale/memory"
	"stale/memory/review"
	"stale/views/parts"
	"stale/views/ui"
)

// Decided says what a decision on one item did.
func Decided(in review.Decision, change *memory.Change) string {
	switch {
	case change.Outcome == memory.Rejected:
		return "Rejected. Memory is as it was."
	case change.Outcome == memory.Unchanged:
		return "Approved, with nothing to apply. " + change.Message
	case change.Source != nil:
		return "Approved. The source " + quoted(change.Source.Name) + " is now " + parts.SourceStatus(change.Source) + "."
	case in.KeepBoth:
		return "Kept both. " + quoted(change.Node.Content) + " is now a fact of its own."
	}
	message := "Approved " + quoted(change.Node.Content)
	if change.Node.Retraction != nil {
		message = "Retracted " + quoted(change.Node.Content)
	} else if in.Endorse {
		message = "Approved and endorsed " + quoted(change.Node.Content)
	}
	if change.Affected > 0 {
		return message + ", which leaves " + ui.Plural(change.Affected, "node") + " to repair."
	}
	return message + "."
}

func quoted(text string) string {
	return "“\u2068" + ui.Truncate(strings.TrimSuffix(text, "."), 60) + "\u2069”"
}

func DecidedMany(decision review.Answer, count int) string {
	if decision == review.Approve {
		return "Approved " + ui.Plural(count, "item") + "."
	}
	return "Rejected " + ui.Plural(count, "item") + "."
}

// LeftWaiting says how many items a bulk approval left waiting, to follow its message. It is empty if none were left.
func LeftWaiting(count int) string {
	if count == 0 {
		return ""
	}
	return " Left " + ui.Plural(count, "item") + " waiting that may contradict another, or a newer fact." +
		" Decide each by itself."
}

func Undone(undone *review.Decided) string {
	message := "Undone: " + ui.Plural(undone.Count, "item") + " back in the queue."
	if undone.Stale > 0 {
		message += " What went stale stays so until it is rechecked in Repair: " + ui.Plural(undone.Stale, "node") + "."
	}
	return message
}

func Snoozed(count, hours int) string {
	const day = 24
	span := ui.Plural(hours, "hour")
	switch {
	case hours == 0:
		return "Woke " + ui.Plural(count, "item") + "."
	case hours%day == 0:
		span = ui.Plural(hours/day, "day")
	}
	return "Snoozed " + ui.Plural(count, "item") + " for " + span + ". Any action held up meanwhile stays blocked."
}

func Assigned(count int, to memory.Reviewer) string {
	return "Assigned " + ui.Plural(count, "item") + " to " + cmp.Or(to.Name, "nobody") + "."
}
