package inbox

import (
	"cmp"
	"strings"

	"stale/memory"
	"stale/memory/ingest"
	"stale/views/ui"
)

type outcomeLook struct {
	memory.ClaimOutcome

	tone                 ui.Tone
	icon, label, counted string
}

var outcomes = []outcomeLook{
	{memory.ClaimUpdated, ui.Info, "pencil", "Updated", "updated"},
	{memory.ClaimAdded, ui.Good, "plus", "Added", "added"},
	{memory.ClaimConfirmed, ui.Neutral, "check", "Confirmed", "confirmed"},
	{memory.ClaimQueued, ui.Warn, "inbox", "Waits for review", "sent to review"},
	{memory.ClaimOutdated, ui.Neutral, "history", "Outdated", "outdated"},
}

func lookOf(outcome memory.ClaimOutcome) (look outcomeLook) {
	for _, known := range outcomes {
		if known.ClaimOutcome == outcome {
			look = known
		}
	}
	return look
}

func title(m *memory.MessageRecord, longest int) string {
	if m.Erased {
		return "An erased message"
	}
	if m.Deleted {
		return "A message was deleted"
	}
	start := m.Text[:min(len(m.Text), 8*longest)]
	return ui.Truncate(cmp.Or(m.FileName, strings.Join(strings.Fields(strings.ToValidUTF8(start, "")), " "), "A message with no text"), longest)
}

func sourceName(m *ingest.Summary) string {
	if m.Source == nil {
		return m.Sender.Name
	}
	return m.Source.Name
}

// MadeFact says what became of a passage that a reviewer picked.
func MadeFact(claim *memory.ClaimReport) string {
	switch claim.Outcome {
	case memory.ClaimAdded:
		return "The passage is now a fact."
	case memory.ClaimUpdated:
		return "The passage is now a fact, and replaces an older one."
	case memory.ClaimConfirmed:
		return "Memory already has this fact, so the passage confirms it."
	case memory.ClaimQueued:
		return "The passage may change a fact, so it waits for review."
	default:
		return "Something newer has been said about this, so nothing was changed."
	}
}

func Retried(count int) string {
	if count == 0 {
		return "There was nothing to retry."
	}
	return "Trying " + ui.Plural(count, "message") + " again."
}
