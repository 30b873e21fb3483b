package inbox

import (
	"cmp"
	"strings"

	"stale/memory/ingest"
	"stale/memory/reconcile"
	"stale/views/ui"
)

type outcomeLook struct {
	reconcile.ClaimOutcome

	tone                 ui.Tone
	icon, label, counted string
}

var outcomes = []outcomeLook{
	{reconcile.ClaimUpdated, ui.Info, "pencil", "Updated", "updated"},
	{reconcile.ClaimAdded, ui.Good, "plus", "Added", "added"},
	{reconcile.ClaimConfirmed, ui.Neutral, "check", "Confirmed", "confirmed"},
	{reconcile.ClaimQueued, ui.Warn, "inbox", "Waits for review", "sent to review"},
	{ingest.CountedQuiet, ui.Neutral, "archive", "Quiet", "quiet"},
	{reconcile.ClaimOutdated, ui.Neutral, "history", "Outdated", "outdated"},
}

func lookOf(outcome reconcile.ClaimOutcome) (look outcomeLook) {
	for _, known := range outcomes {
		if known.ClaimOutcome == outcome {
			look = known
		}
	}
	return look
}

func title(m *reconcile.MessageRecord, longest int) string {
	if m.Erased {
		return "An erased message"
	}
	if m.Deleted {
		return "A message was deleted"
	}
	start := m.Text[:min(len(m.Text), 8*longest)]
	return ui.Truncate(
		cmp.Or(m.FileName, strings.Join(strings.Fields(strings.ToValidUTF8(start, "")), " "), "A message with no text"),
		longest,
	)
}

func sourceName(m *ingest.Summary) string {
	if m.Source == nil {
		return m.Sender.Name
	}
	return m.Source.Name
}

// MadeFact says what became of a passage that a reviewer picked.
func MadeFact(claim *reconcile.ClaimReport) string {
	switch claim.Outcome {
	case reconcile.ClaimAdded:
		return "The passage is now a fact."
	case reconcile.ClaimUpdated:
		return "The passage is now a fact, and replaces an older one."
	case reconcile.ClaimConfirmed:
		return "Memory already has this fact, so the passage confirms it."
	case reconcile.ClaimQueued:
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
