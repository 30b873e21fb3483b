package ingest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/reconcile"
	"stale/memory/trust"
)

func (w world) quarantine(source string) {
	w.T.Helper()
	var in trust.BulkChange
	in.IDs, in.Step, in.Reason = []string{source}, trust.StepQuarantine, "It was misled."
	in.Basis = memorytest.Must(w.World, w.Trust.PreviewMany, w.Reviewer, in.Selection).Basis
	memorytest.Must(w.World, w.Trust.ChangeMany, w.Reviewer, in)
}

func TestWhoeverDeliveredAMessageAnswersForIt(t *testing.T) {
	const asked = "Did you hear that the renewal price is $12,000 per year?"
	pick := func(w world, message string) *reconcile.ClaimReport {
		return memorytest.Must(
			w.World, w.inbox.MakeFact, w.Reviewer,
			reconcile.Passage{ID: message, Quote: "the renewal price is $12,000 per year", Content: twelve},
		)
	}
	run(t, map[string]func(*testing.T, world){
		"a confirmation from a sender who is quarantined later makes no claim outdated": func(t *testing.T, w world) {
			slack := w.As(memory.Connector("slack", "Slack"))
			w.ingestAs(
				slack,
				ingest.Message{
					SourceID: "channel",
					Source:   &trust.NewSource{Name: "#pricing", Trust: memory.Trusted},
					Text:     nine,
					SentAt:   day(1),
				},
			)
			w.deliverClaim(confirmed, ingest.Message{SourceID: team, Text: nine, SentAt: day(5)})
			w.quarantine(w.Agent.Source)
			require.Equal(
				t, updated,
				w.ingestAs(slack, ingest.Message{SourceID: "channel", Text: twelve, SentAt: day(3)}).Claims[0].Outcome,
			)
		},
		"a passage from a quarantined sender waits, and is tainted when it is approved": func(t *testing.T, w world) {
			w.viaConnector("m1", nine)
			message := w.ingestAs(w.Agent, from(team, "m2", asked)).ID
			w.quarantine(w.Agent.Source)
			claim := pick(w, message)
			require.Equal(t, queued, claim.Outcome)
			require.True(t, w.decide(claim.ReviewID, approve).Node.Tainted)
		},
		"a passage from an untrusted agent that has written nothing yet waits": func(t *testing.T, w world) {
			w.Fact("price", nine, team)
			scout := w.As(memory.Agent("scout", memory.Member, false))
			require.Equal(t, queued, pick(w, w.ingestAs(scout, from(scout.Source, "m2", asked)).ID).Outcome)
		},
		"a takeover that waited is still reached by its sender's quarantine": func(t *testing.T, w world) {
			w.viaConnector("m1", nine)
			w.deliverClaim(confirmed, from(team, "m2", nine))
			w.set(memory.SettingsChange{AutoApply: memory.ApplyNever})
			w.viaConnector("m1", "")
			heir := w.decide(w.pending()[0].ID, approve).Node
			w.quarantine(w.Agent.Source)
			require.True(t, w.Get(heir.ID).Tainted)
		},
	})
}
