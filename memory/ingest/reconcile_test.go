package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/review"
	"stale/memory/trust"
)

const (
	added, confirmed, updated = reconcile.ClaimAdded, reconcile.ClaimConfirmed, reconcile.ClaimUpdated
	queued, outdated          = reconcile.ClaimQueued, reconcile.ClaimOutdated
)

func TestReconcile(t *testing.T) {
	run(t, map[string]func(*testing.T, world){
		"a change blocks what rested on the fact, and a value that returns is a third version": func(t *testing.T, w world) {
			first := w.deliverClaim(
				added,
				ingest.Message{Text: "Hi all! " + nine, SourceID: team, Author: "Ana", URL: "https://chat.example/1"},
			)
			fact := w.Get(first.NodeID)
			require.Equal(
				t, []string{nine, "Ana", "https://chat.example/1", team},
				[]string{fact.Quote, fact.Author, fact.URL, fact.SourceID},
			)
			w.Action("pay", "Pay it", first.NodeID)
			require.Equal(t, first.NodeID, w.say(confirmed, team, nine).NodeID)
			require.True(t, w.Verdict("pay").Allowed)
			second := w.say(updated, team, twelve)
			require.False(t, w.Verdict("pay").Allowed)
			require.Equal(t, second.NodeID+"@1", w.Get(w.say(updated, team, nine).NodeID).Supersedes)
			w.requireFacts(nine)
		},
		"a terse change keeps the topic of the fact that it replaces": func(t *testing.T, w world) {
			const acme, globex, terse = "Acme's renewal price is $9,000 per year.", "Globex's renewal price is $4,000 per year.", "the price is now $12k"
			w.say(added, team, acme)
			fact := w.Get(w.say(updated, team, terse).NodeID)
			require.Equal(t, []string{"Acme's renewal price is now $12k per year.", terse}, []string{fact.Content, fact.Quote})
			w.say(confirmed, team, terse)
			w.say(confirmed, team, "Acme's renewal price is 12,000 USD per year.")
			w.deliverClaim(outdated, ingest.Message{Text: acme, SourceID: team, SentAt: day(1)})
			w.say(added, team, globex)
			w.say(updated, team, acme)
			w.requireFacts(acme, globex)
		},
		"a trusted claim takes no words from a tainted fact": func(t *testing.T, w world) {
			w.Fact("theirs", "The approved renewal price is $9,000.", stranger)
			require.Equal(
				t, "The price is now $12k.",
				w.item(w.say(queued, team, "The price is now $12k.").ReviewID).New.Content,
			)
		},
		"the claims of one message are settled in order": func(t *testing.T, w world) {
			const twelve = "The renewal price is now $12,000 per year."
			claims := w.ingestAs(w.Agent, ingest.Message{Text: nine + " " + twelve + " " + twelve, SourceID: team}).Claims
			require.Equal(
				t, []reconcile.ClaimOutcome{added, updated},
				[]reconcile.ClaimOutcome{claims[0].Outcome, claims[1].Outcome},
			)
			w.requireFacts(twelve)
		},
		"every copy of a fact is replaced": func(t *testing.T, w world) {
			w.Fact("one", nine, team)
			w.Fact("two", nine, team)
			w.say(updated, team, twelve)
			require.Equal(
				t, []graph.Status{graph.StatusSuperseded, graph.StatusSuperseded},
				[]graph.Status{w.Get("one").Status, w.Get("two").Status},
			)
		},
		"a tainted fact does not absorb a trusted claim": func(t *testing.T, w world) {
			w.Fact("ours", nine, team)
			w.Fact("theirs", twelve, stranger)
			require.Equal(t, "ours@1", w.Get(w.say(updated, team, twelve).NodeID).Supersedes)

			w.Fact("rumour", "The launch date is 4 May 2027.", stranger)
			require.False(
				t,
				w.Get(
					w.deliverClaim(
						added, ingest.Message{Text: "The launch date is 4 May 2027.", SourceID: team, SentAt: day(1)},
					).NodeID,
				).Tainted,
			)

			w.Fact("seats", "The seat limit is 40.", stranger)
			claim := w.deliverClaim(queued, ingest.Message{Text: "The seat limit is 50.", SourceID: team, SentAt: day(1)})
			require.Equal(t, []memory.Reason{memory.ClearsTaint}, w.item(claim.ReviewID).Reasons)
		},
		"an older message never replaces a newer fact": func(t *testing.T, w world) {
			newer := w.deliverClaim(added, ingest.Message{Text: twelve, SourceID: team, SentAt: day(2)})
			require.Equal(
				t, newer.NodeID,
				w.deliverClaim(outdated, ingest.Message{Text: nine, SourceID: team, SentAt: day(1)}).NodeID,
			)
			// A stranger's confirmation does not make it any newer, and neither does a date in the future.
			w.deliverClaim(confirmed, ingest.Message{Text: twelve, SourceID: stranger, SentAt: day(9)})
			w.deliverClaim(updated, ingest.Message{Text: nine, SourceID: team, SentAt: day(3)})
			w.deliverClaim(updated, ingest.Message{Text: twelve, SourceID: team, SentAt: time.Now().AddDate(1, 0, 0)})
			w.say(updated, team, nine)
		},
		"a terse update outdates the fuller messages before it, on one topic only": func(t *testing.T, w world) {
			const terse = "the price is now $12k"
			on := func(n int, text string) ingest.Message {
				return ingest.Message{Text: text, SourceID: team, SentAt: day(n)}
			}
			newer := w.deliverClaim(added, on(5, terse))
			require.Equal(t, newer.NodeID, w.deliverClaim(outdated, on(2, "Acme's renewal price is $9,000 per year.")).NodeID)
			w.deliverClaim(outdated, on(1, "Acme's renewal price is $8,000 per year."))
			require.Empty(t, w.pending())
			w.deliverClaim(queued, on(3, "Globex's renewal price is $4,000 per year."))
			w.deliverClaim(queued, on(6, "Acme's renewal price is $7,000 per year."))
			w.requireFacts(terse)
		},
		"nor does it outdate two topics of one message": func(t *testing.T, w world) {
			w.say(added, team, "the price is now $12k")
			claims := w.ingestAs(
				w.Agent,
				ingest.Message{Text: "Acme's price is $9,000. Globex's price is $4,000.", SourceID: team, SentAt: day(1)},
			).Claims
			require.Equal(
				t, []reconcile.ClaimOutcome{outdated, queued},
				[]reconcile.ClaimOutcome{claims[0].Outcome, claims[1].Outcome},
			)
		},
		"the right fact is found among more than a search returns": func(t *testing.T, w world) {
			var batch nodes.Batch
			for i := range 300 {
				batch.Nodes = append(batch.Nodes, nodes.NewNode{Statement: nodes.Statement{
					ID: fmt.Sprint(
						"inv", i,
					),
					Kind:     graph.Fact,
					SourceID: team,
					Content:  fmt.Sprintf("The amount of invoice INV-%03d is $%d.", i, 1000+i),
				}})
			}
			memorytest.Must(w.World, w.Nodes.AddBatch, w.Agent, batch)
			require.Equal(t, "inv250", w.say(confirmed, team, "The amount of invoice INV-250 is $1250.").NodeID)
			require.Equal(t, "inv251@1", w.Get(w.say(updated, team, "The amount of invoice INV-251 is $7.").NodeID).Supersedes)
			w.say(added, team, "The amount of invoice INV-900 is $7.")
		},
	})
}

func TestABackfillInAnyOrderEndsTheSame(t *testing.T) {
	said := []string{nine, twelve, nine}
	cases := map[string]func(*testing.T, world){}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		cases[fmt.Sprint(order)] = func(_ *testing.T, w world) {
			for _, i := range order {
				w.ingestAs(w.Agent, ingest.Message{Text: said[i], SourceID: team, SentAt: day(i + 1)})
			}
			w.requireFacts(nine)
		}
	}
	run(t, cases)
}

func TestTheReviewTable(t *testing.T) {
	reasons := func(w world, claim *reconcile.ClaimReport) []memory.Reason { return w.item(claim.ReviewID).Reasons }
	run(t, map[string]func(*testing.T, world){
		"a stranger's claim waits once, is stored tainted, and can be undone": func(t *testing.T, w world) {
			claim := w.say(queued, stranger, nine)
			require.Equal(t, claim.ReviewID, w.say(queued, stranger, nine).ReviewID)
			item := w.item(claim.ReviewID)
			require.Equal(t, memory.ItemAdd, item.Kind)
			require.Nil(t, item.Old)
			require.Equal(t, []memory.Reason{memory.UntrustedSource}, item.Reasons)
			w.requireFacts()

			change := w.decide(item.ID, approve)
			require.True(t, change.Node.Tainted)
			require.False(t, w.item(item.ID).KeptBoth)
			memorytest.Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: change.Revision})
			w.requireFacts()
			require.False(t, w.decide(item.ID, review.Decision{Decision: review.Approve, Endorse: true}).Node.Tainted)
		},
		"a stranger's change only warns, and a hedge from the team blocks": func(t *testing.T, w world) {
			w.Fact("price", nine, team)
			w.Action("pay", "Pay it", "price")
			w.say(queued, stranger, twelve)
			require.True(t, w.Verdict("pay").Allowed)
			require.Contains(t, reasons(w, w.say(queued, team, "The renewal price might go to $15k.")), memory.LowConfidence)
			require.False(t, w.Verdict("pay").Allowed)
		},
		"with auto_apply never, even what a person pastes waits": func(t *testing.T, w world) {
			w.set(memory.SettingsChange{AutoApply: memory.ApplyNever})
			require.Equal(
				t, []memory.Reason{memory.Policy},
				reasons(w, w.ingestAs(w.Reviewer, ingest.Message{Text: nine, SourceID: team}).Claims[0]),
			)
		},
		"outsiders' claims can be stored, unless they contradict or are quarantined": func(t *testing.T, w world) {
			w.set(memory.SettingsChange{OutsiderClaims: memory.OutsidersStored})
			require.True(t, w.Get(w.say(added, stranger, nine).NodeID).Tainted)
			w.say(queued, stranger, twelve)
			w.say(queued, stranger, "The launch might slip to June.")
			memorytest.Must(w.World, w.Trust.Quarantine, w.Agent, trust.SourceChange{ID: stranger})
			w.say(queued, stranger, "The seat limit is 40.")
		},
		"a rejected claim does not come back, unless it is said again later": func(t *testing.T, w world) {
			message := ingest.Message{Text: nine, SourceID: stranger, ExternalID: "m1"}
			w.decide(w.deliverClaim(queued, message).ReviewID, reject)
			w.deliverClaim(outdated, message)
			message.Text += " Thanks!"
			w.deliverClaim(outdated, message)
			w.say(outdated, stranger, nine)
			w.deliverClaim(outdated, ingest.Message{Text: nine, SourceID: stranger, SentAt: day(1)})
			require.Empty(t, w.pending())
			w.deliverClaim(queued, ingest.Message{Text: nine, SourceID: stranger, SentAt: time.Now()})
		},
		"a reviewer chooses which of several facts a claim replaces": func(t *testing.T, w world) {
			w.Fact("acme", "Acme's renewal price is $9,000 per year.", team)
			w.Fact("globex", "Globex's renewal price is $7,000 per year.", team)
			w.Fact("other", "The seat limit is 40.", team)
			w.Action("bill-acme", "Bill Acme", "acme")
			w.Action("bill-globex", "Bill Globex", "globex")
			item := w.item(w.say(queued, team, "The price is now $12k.").ReviewID)
			require.Equal(t, []memory.Reason{memory.PossibleConflict}, item.Reasons)
			require.Len(t, item.Candidates, 2)
			require.Equal(t, 2, w.Counts().BlockedActions)
			require.Equal(t, 1, w.Counts().PendingReviews)

			rulings := review.SharedAnswer{Decision: review.Approve}
			memorytest.Refused(
				w.World, memory.Invalid, w.Review.DecideMany, w.Reviewer,
				review.BulkDecision{SharedAnswer: rulings, Picks: []review.Pick{review.Pick(item.ID + "~" + item.Basis)}},
			)
			memorytest.Refused(
				w.World, memory.Invalid, w.Review.Decide, w.Reviewer,
				review.Decision{ID: item.ID, Basis: item.Basis, Decision: review.Approve, Replace: "other"},
			)

			kept := w.decide(item.ID, review.Decision{Decision: review.Approve, KeepBoth: true})
			require.Zero(t, w.Counts().BlockedActions)
			memorytest.Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: kept.Revision})
			require.Equal(t, 2, w.Counts().BlockedActions)

			second := item.Candidates[1]
			change := w.decide(item.ID, review.Decision{Decision: review.Approve, Replace: second.ID})
			require.Equal(t, second.Ref, change.Node.Supersedes)
			require.True(t, w.Verdict("bill-"+item.Candidates[0].ID).Allowed)
			memorytest.Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: change.Revision})
			require.Equal(t, second.Content, w.item(item.ID).Candidates[1].Content)
		},
		"a new claim that has since gained a conflict is not stored beside it unasked": func(t *testing.T, w world) {
			w.set(memory.SettingsChange{AutoApply: memory.ApplyNever})
			first, second := w.say(queued, team, nine).ReviewID, w.say(queued, team, twelve).ReviewID
			w.decide(first, approve)
			picks := []review.Pick{review.Pick(second + "~" + w.item(second).Basis)}
			memorytest.Refused(
				w.World, memory.Conflict, w.Review.DecideMany, w.Reviewer,
				review.BulkDecision{SharedAnswer: review.SharedAnswer{Decision: review.Approve}, Picks: picks},
			)
			require.Equal(t, memory.Queued, w.decide(second, approve).Outcome)
			require.Equal(t, nine, w.item(second).Old.Content)
			require.Equal(t, 1, w.Counts().PendingReviews)
			w.decide(second, approve)
			w.requireFacts(twelve)
		},
		"claims that contradict each other are not approved together": func(t *testing.T, w world) {
			const unrelated = "The Lisbon office opens at 9am."
			w.set(memory.SettingsChange{AutoApply: memory.ApplyNever})
			older, newer := w.say(queued, team, nine).ReviewID, w.say(queued, team, twelve).ReviewID
			w.say(queued, team, unrelated)
			all := review.MatchingDecision{SharedAnswer: review.SharedAnswer{Decision: review.Approve}}
			all.Basis = memorytest.Must(w.World, w.Review.PreviewMatching, w.Reviewer, all.TriageFilter).Basis
			require.Equal(t, 2, memorytest.Must(w.World, w.Review.DecideMatching, w.Reviewer, all).Left)
			w.requireFacts(unrelated)

			w.decide(newer, approve)
			require.Equal(t, memory.Queued, w.decide(older, approve).Outcome)
			overwrite := review.Decision{ID: older, Decision: review.Approve, Basis: w.item(older).Basis}
			memorytest.Refused(w.World, memory.Conflict, w.Review.Decide, w.Reviewer, overwrite)
			w.requireFacts(unrelated, twelve)
		},
		"an inline source cannot shed a quarantine under a new id": func(t *testing.T, w world) {
			memorytest.Must(w.World, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: memorytest.Stranger})
			source := &trust.NewSource{Name: "STRANGER", Trust: memory.Trusted}
			report := w.ingestAs(w.Agent, ingest.Message{Text: nine, SourceID: "fresh", Source: source})
			require.Equal(t, queued, report.Claims[0].Outcome)
			require.True(t, w.item(report.Claims[0].ReviewID).Source.Quarantined)
		},
		"a source is cited as remember cites it": func(t *testing.T, w world) {
			outsider, viewer := w.As(
				memory.Agent("intern", memory.Member, false),
			), w.As(
				memory.Agent("reader", memory.Viewer, false),
			)
			memorytest.Refused(w.World, memory.Forbidden, w.inbox.Ingest, outsider, ingest.Message{Text: nine, SourceID: team})
			memorytest.Refused(
				w.World, memory.Forbidden, w.inbox.Ingest, viewer, ingest.Message{Text: nine, SourceID: viewer.Source},
			)
			memorytest.Refused(w.World, memory.NotFound, w.inbox.Ingest, w.Agent, ingest.Message{Text: nine, SourceID: "nobody"})
			require.Empty(t, memorytest.Must(w.World, w.inbox.List, w.Agent, ingest.ListQuery{}).Messages)
			require.Equal(
				t, queued,
				w.ingestAs(outsider, ingest.Message{Text: nine, SourceID: outsider.Source}).Claims[0].Outcome,
			)

			memorytest.Must(
				w.World, w.Trust.RegisterSource, w.Reviewer,
				trust.NewSource{ID: "board", Name: "Board", Trust: memory.Trusted},
			)
			memorytest.Refused(w.World, memory.Forbidden, w.inbox.Ingest, w.Agent, ingest.Message{Text: nine, SourceID: "board"})
			w.set(memory.SettingsChange{OpenSources: []string{"board"}})
			w.say(added, "board", nine)
		},
		"a missed passage becomes a fact of the message's source": func(t *testing.T, w world) {
			id := w.ingestAs(
				w.Agent, ingest.Message{Text: "Can you believe our\r\nnew office opens Monday?", SourceID: stranger},
			).ID
			passage := reconcile.Passage{
				ID:      id,
				Quote:   "our new office opens Monday",
				Content: "Their new office opens on Monday.",
			}
			memorytest.Refused(w.World, memory.Forbidden, w.inbox.MakeFact, w.Agent, passage)
			memorytest.Refused(
				w.World, memory.Invalid, w.inbox.MakeFact, w.Reviewer, reconcile.Passage{ID: id, Quote: "never said"},
			)
			fact := w.Get(memorytest.Must(w.World, w.inbox.MakeFact, w.Reviewer, passage).NodeID)
			require.Equal(t, "our\r\nnew office opens Monday", fact.Quote)
			require.Equal(t, []string{w.Agent.Source, w.Reviewer.Source}, fact.By)
			require.True(t, fact.Tainted)
			require.Equal(t, confirmed, memorytest.Must(w.World, w.inbox.MakeFact, w.Reviewer, passage).Outcome)
		},
	})
}
