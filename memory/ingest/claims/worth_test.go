package claims_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
	"stale/memory/meaning/meaningtest"
)

// keptByMeaning returns the claims that would become facts.
func keptByMeaning(t *testing.T, text string) (facts []string) {
	t.Helper()
	found, err := claims.Rules{Meaning: meaningtest.Models(t)}.Extract(t.Context(), claims.Message{Text: text})
	require.NoError(t, err)
	for _, claim := range found {
		if !claim.InPassing {
			facts = append(facts, claim.Content)
		}
	}
	return facts
}

func TestOnlyWhatIsForTheRecordIsKeptOfALetter(t *testing.T) {
	assert.Equal(t, []string{
		"Brightwell has suspended all shipments from its Leeds depot until the safety audit is finished.",
		"Brightwell renewal / The deposit is $4,200.",
	}, keptByMeaning(t, `# Brightwell renewal

Hi Noor, thanks for your note, and sorry that we took so long to answer it.

Brightwell has suspended all shipments from its Leeds depot until the safety audit is finished.
The deposit is $4,200. Tom and Rita are coming over for dinner. Our game is at 7:45 tonight.
Ravi is still top of the football pool with 5 games missed.`))
}

func TestABriefNoteIsKeptUnlessItIsChatter(t *testing.T) {
	for _, fact := range []string{
		"Dana approves travel expenses", "we use Jenkins", "The sky bridge is closed", "Login: a3", "The budget is $40,000",
		"The repository moved to https://git.example.com/billing", "Der Vertrag läuft weiter", "納期は五月です",
	} {
		assert.Len(t, keptByMeaning(t, fact), 1, fact)
	}
	for _, chatter := range []string{
		"that standup was painful", "coffee machine hates me today", "Ann uploaded a file: https://files.example.com/a.png",
		"<@U123|bo> archived the channel",
	} {
		assert.Empty(t, keptByMeaning(t, chatter), chatter)
	}
}

func TestTheHeadersOfEarlierMailAreNotFacts(t *testing.T) {
	const header = "Rosa Lind\n11/20/2026 10:06 AM\nTo: Ana Roy/HQ/Acme@Acme, Bo\nChen/HQ/Acme@Acme\ncc:\n\nSubject: Harlow lease\n\n"
	const earlier = "The Harlow rent is $6,200."

	reply := claims.Extract(claims.Message{Text: "# Re: Harlow lease\n\nThe deposit is $900.\n\n" + header + earlier})
	require.Len(t, reply, 1)
	assert.Equal(t, "Harlow lease / The deposit is $900.", reply[0].Content)

	const rule = "---------------- Forwarded by Ana Roy/HQ/Acme on 11/21/2026 09:00\nAM ----------------\n\n"
	forward := claims.Extract(claims.Message{Text: rule + header + earlier})
	require.Len(t, forward, 1)
	assert.Equal(t, earlier, forward[0].Content)
	assert.Less(t, forward[0].Confidence, 0.7)
}

func TestWhatOnlyLooksLikeAFactIsNotOne(t *testing.T) {
	const long = "The weekly schedule covers the whole of the northern region, and its files are in the usual folder as before.\n\n"
	for text, unwanted := range map[string]string{
		"# RE: The Harlow rent is $6,200\n\nAgreed.":                           "6,200",
		"# NOTICE: Delay in publishing prices\n\nThe portal is slow.":          "NOTICE:",
		long + "Mo Frey\nLoad Forecasting\nOffice: 713-555-0100\nFax: 5550101": "555",
		long + "Sam\nOFFER_PRICE = 1.95\nCAPACITY = 17\nBID_PRICE: 2":          "_PRICE",
		"We heard from a customer from Ohio. He saved $114 on ink.":            "Ohio saved",
		"I think he needs Zyrtec. He is allergic to pollen.":                   "Zyrtec is",
	} {
		for _, claim := range claims.Extract(claims.Message{Text: text}) {
			assert.False(t, !claim.InPassing && strings.Contains(claim.Quote+claim.Content, unwanted), claim.Content)
		}
	}
}

func TestALineThatIsWrappedBeforeANameIsJoined(t *testing.T) {
	const text = "The two suppliers have agreed to share the cost of the new loading dock and\n" +
		"its ramp. The remaining budget for the whole of the second phase is 40,000\nEUR."
	found := claims.Extract(claims.Message{Text: text})
	require.NotEmpty(t, found)
	assert.Contains(t, found[len(found)-1].Content, "40,000 EUR")
}

func TestTwoProgramNamesAreTwoSubjects(t *testing.T) {
	eachMessagePair(t, claims.Add, `
		The nightly job sync_orders was disabled by Priya on Monday. | The nightly job sync_refunds was disabled by Priya on Monday.`)
}

func TestTheFiguresOfATitledPageAreKept(t *testing.T) {
	assert.Len(t, keptByMeaning(t, `# Brightwell contract

Price: $12,000 per year
Seats: 40
Renewal date: 1 March 2028

Support requests are answered within 4 hours. Refunds above the limit need the approval of the finance director.`), 5)
}

func TestThatSomethingHasNotEndedDisputesNothingAboutIt(t *testing.T) {
	eachMessagePair(t, claims.Add, `Brightwell has 2 offices, in Leeds and York. | Brightwell is not over yet.`)
}
