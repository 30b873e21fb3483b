package claims_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
)

func TestAClaimTakesItsSubjectFromItsSetting(t *testing.T) {
	for text, want := range map[string]string{
		"Thanks for the call about Acme. The price is $12.":          "Acme / The price is $12.",
		"Hi Kim,\n\nThe price is $12.":                               "The price is $12.",
		"Kim, thanks for the call. The price is $12.":                "The price is $12.",
		"# Globex renewal\n\nThe price is $11.":                      "Globex renewal / The price is $11.",
		"Subject: Globex renewal\nThe price is $11.":                 "Globex renewal / The price is $11.",
		"> Re: Globex renewal\n\nThe price is $11.":                  "Globex renewal / The price is $11.",
		"Quick question\n\nThe price is $11.":                        "The price is $11.",
		"# Globex renewal\n\nAcme's price is $11.":                   "Acme's price is $11.",
		"Customer: Acme\nInvoice date: 4 May 2027\nTotal: $500":      "Acme / Total: $500",
		"# Globex renewal\n\nCapacity is 400 seats.":                 "Globex renewal / Capacity is 400 seats.",
		"# Pier lease\n\nGlobex called. The rent is $900.":           "Pier lease, Globex / The rent is $900.",
		"Customer: Acme\nOwner: Kim\nTerms: Net 30":                  "Acme / Terms: Net 30",
		"Kim, the price is $1,200.":                                  "the price is $1,200.",
		"Login: a3":                                                  "Dana Cole / Login: a3",
		"I work at Contoso.":                                         "Dana Cole works at Contoso.",
		"I've moved to Leeds.":                                       "Dana Cole has moved to Leeds.",
		"Sam Ito: What can you spend?\nLee: My budget is $40,000.":   "Lee's budget is $40,000.",
		"[00:14] Speaker 2: My budget is $40,000.":                   "Speaker 2's budget is $40,000.",
		"We met with Northwind on Monday. They have 60 seats.":       "Northwind has 60 seats.",
		"# Call with Northwind\n\nThey have 60 seats.":               "Northwind has 60 seats.",
		"Northwind is evaluating us. Their trial ends in two weeks.": "Northwind's trial ends on 20 January 2027.",
	} {
		found := extracted(t, text)
		require.NotEmpty(t, found, text)
		assert.Equal(t, want, found[len(found)-1], text)
	}
}

func TestADocumentNamesItsSubject(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"acme_prices (2).csv", "The price of Widget is $5.", "Acme prices / The price of Widget is $5."},
		{"price list v2.csv", "The price of Widget is $5.", "The price of Widget is $5."},
		{"final.docx", "# Acme contract\n\n# Fees\n\nThe monthly fee is $5.", "Acme contract / The monthly fee is $5."},
		{"contract2.docx", "The monthly fee is $5.", "Contract2 / The monthly fee is $5."},
		{"notes.md", "# Acme\n\nThe fee is $9.\n\n# Globex\n\nThe fee is $5.", "Globex / The fee is $5."},
	} {
		found := claims.Extract(claims.Message{Text: c.text, FileName: c.file})
		require.NotEmpty(t, found, c.file)
		assert.Equal(t, c.want, found[len(found)-1].Content)
	}
}

func TestWhereAFactWasSaidLimitsWhatAClaimDoesToIt(t *testing.T) {
	for _, c := range []struct {
		fact, said string
		origin     claims.Origin
		want       claims.Relation
	}{
		{"The price is $9.", "The price is now $12.", claims.SameThread, claims.Supersede},
		{"The price is $9.", "The price is now $12.", claims.Elsewhere, claims.Conflict},
		{"Acme's price is $9.", "Acme's price is $12.", claims.Elsewhere, claims.Supersede},
		{"Acme / The price is $9.", "Globex / The price is now $12.", claims.SameThread, claims.Add},
		{"Acme / The price is $9.", "Acme's price is $12.", claims.Elsewhere, claims.Supersede},
		{"Acme paid $500.", "Acme paid $700.", claims.SameMessage, claims.Add},
		{"The fee is $5.", "The fee is $6.", claims.SameMessage, claims.Add},
		{"The fee is $5.", "The fee is now $6.", claims.SameMessage, claims.Supersede},
		{"The note of Widget is fragile.", "The note of Widget is keep dry.", claims.EarlierVersion, claims.Supersede},
		{"The price of Widget Pro is $9.", "The price of Gadget is $5.", claims.EarlierVersion, claims.Add},
	} {
		match := claims.Reconcile(claims.Claim{Content: c.said}, []claims.Fact{{ID: "1", Content: c.fact, Origin: c.origin}})
		assert.Equal(t, c.want, match.Relation, "%s | %s", c.fact, c.said)
	}
}

func TestAChangeThatIsStillToComeLeavesTodaysValue(t *testing.T) {
	const today, later = "The seat price is $50.", "The seat price will be $55 from 1 January 2028."
	for _, c := range []struct {
		fact, said string
		years      int
		want       claims.Relation
	}{
		{today, later, 0, claims.Add},
		{today, "From 1 January 2028 the seat price is $55.", 0, claims.Add},
		{later, "The seat price is now $52.", 0, claims.Add},
		{today, later, 1, claims.Supersede},
	} {
		claim := claims.Claim{Content: c.said, Today: wednesday.AddDate(c.years, 0, 0)}
		assert.Equal(t, c.want, claims.Reconcile(claim, []claims.Fact{{ID: "1", Content: c.fact}}).Relation, c.said)
	}
}

func TestOnlyWhatStandsAloneIsKeptFromAConversation(t *testing.T) {
	assert.Equal(t, []string{"The Harlow deposit is $4,000.", "Dana approves travel expenses."}, extracted(t, `
CAUTION: This is an external email. Do not click links.
I talked to Jo about it and I think we are in good shape. The Harlow deposit is $4,000. Take a look at the sheet
when you get a chance. These numbers are a little off. Jo called Kim on Monday. Dana approves travel expenses.
Jo is having lunch with Kim on Friday. All of the orders are with Harlow.
See the rates below:
Zone 1 4.10 3.20 8.15 9.00 2.25 7.40
Lots more to do on that front`))
}

func TestCodeAdvertisementsAndAsidesAreNotKept(t *testing.T) {
	assert.Equal(t, []string{"The Harlow review is on Aug 1."}, extracted(t, `
retries=5, timeout=30,
The Harlow review is on Aug 1. SAVE $15 on every order. (The rates are defined in another document.)
Then other people can use it too. For example the Dover rate was 3%.

https://git.example.com/acme/commit/07c33a6: Add the installer`))
}

func TestALettersWriterIsNamedOnlyInWhatIsForTheRecord(t *testing.T) {
	var kept []string
	for _, claim := range claims.Extract(claims.Message{Author: "Dana Roe", SentAt: wednesday, Text: `# Next week

Hi all, quick one. I will be out of the office on 5 March. I have finished the Harlow papers, and I can't change them.
My travel budget is $4,000. Please call me if I can help.`}) {
		if !claim.InPassing {
			kept = append(kept, claim.Content)
		} else {
			assert.NotContains(t, claim.Content, "Dana")
		}
	}
	assert.Equal(t, []string{"Dana Roe's travel budget is $4,000."}, kept)
}
