package claims_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/ingest/claims"
)

func TestInFullKeepsTheTopicOfTheFactReplaced(t *testing.T) {
	for _, c := range []struct{ fact, claim, want string }{
		{"Renewal price is $9,000 per year", "the price is now $12k", "Renewal price is now $12k per year"},
		{"Renewal price is $9,000 per year", "the price is now $1k per month", "Renewal price is now $1k per month"},
		{"Renewal price is $9,000 per year", "the price is now $12k once", "Renewal price is now $12k once"},
		{"Acme's renewal price is $9,000.", "The price is now $12k.", "Acme's renewal price is now $12k."},
		{"The renewal price for Acme is $9,000.", "The new price is $12k.", "The renewal price for Acme is $12k."},
		{"Acme's renewal price is $9,000.", "Price: $12k", "Acme's renewal price: $12k"},
		{"The Orion launch is on Tuesday.", "The launch moved to Thursday.", "The Orion launch moved to Thursday."},
		{"The Berlin office is open.", "The office is no longer open.", "The Berlin office is no longer open."},
		{"Dana is the account owner for Initech.", "Marco is the account owner.", "Marco is the account owner for Initech."},
	} {
		assert.Equal(t, c.want, claims.InFull(c.claim, c.fact))
	}
}

func TestInFullNeverChangesWhatIsSaid(t *testing.T) {
	for claim, fact := range map[string]string{
		"The renewal price is now $12k.": "Renewal price is $9,000.",
		"Globex's price is $12k.":        "Acme's renewal price is $9,000.",
		"No price is set.":               "Acme's renewal price is set.",
		"From 1 May the price is $12k.":  "Acme's renewal price is $9,000.",
		"Marco is the account owner.":    "Dana is no longer the account owner for Initech.",
		"The office is open.":            "No Berlin office is open.",
		"更新価格は12000円です。":                 "更新価格は9000円です。",
	} {
		assert.Equal(t, claim, claims.InFull(claim, fact))
	}
}
