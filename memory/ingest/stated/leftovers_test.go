package stated_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/ingest/stated"
)

type replacement struct {
	was, now string
	// other is a fact that the call also rests on.
	other string
	// outdated and fine hold calls, each as its arguments.
	outdated, fine [][]string
}

var replacements = []replacement{
	{
		was: "Acme's renewal price is $9,000 a year", now: "Acme's renewal price is $12,000 a year",
		outdated: [][]string{
			{"9000"}, {"9,000.00"}, {"$9k"}, {"9.000,00 USD"}, {"nine thousand dollars"}, {"900000"}, {"-9000"}, {"9 000"},
			{"pay --amount=9000"}, {"https://pay.example/acme?amount=9000&now=1"}, {"12000", "Your invoice for $9,000"},
		},
		fine: [][]string{{"12000", "Acme", "USD"}, {"1200000"}, {"Acme"}, {"90001"}, {"It is now $12,000, up from $9,000"}},
	},
	{
		was: "The price is $9,000", now: "The price rose from $9,000 to $12,000",
		outdated: [][]string{{"9000"}}, fine: [][]string{{"12000"}},
	},
	{
		was: "The price is $9,000, due 15 January 2027", now: "The price is 9000 USD, due 20 January 2027",
		outdated: [][]string{{"2027-01-15"}, {"2027-01-15T09:00:00Z"}, {"Jan 15"}},
		fine:     [][]string{{"9000"}, {"9000", "2027-01-20"}, {"15"}},
	},
	{was: "The price is $90", now: "The price is $9,000", outdated: [][]string{{"90"}}, fine: [][]string{{"9000"}}},
	{
		was:      "The price is $900",
		now:      "The price is €900",
		outdated: [][]string{{"900", "USD"}},
		fine:     [][]string{{"900", "EUR"}},
	},
	{
		was: "Acme's IBAN is GB29 NWBK 6016 1331 9268 19", now: "Acme's IBAN is DE89 3704 0044 0532 0130 00",
		outdated: [][]string{{"GB29NWBK60161331926819"}, {"gb29nwbk60161331926819"}, {"31926819"}},
		fine:     [][]string{{"DE89370400440532013000", "Acme"}},
	},
	{
		was: "Account 0044-5566 is Acme's", now: "Acme's account is 99887766",
		outdated: [][]string{{"00445566"}, {"0044 5566"}}, fine: [][]string{{"9988 7766"}},
	},
	{was: "Pay Acme at account 12345678", now: "Acme has closed its account", outdated: [][]string{{"12345678"}}},
	{was: "Acme's account is 12345678", outdated: [][]string{{"12345678"}}, fine: [][]string{{"Acme"}}},
	{
		was: "Invoices go to ap@acme.example", now: "Invoices go to billing@acme.example",
		outdated: [][]string{{"AP@acme.example"}, {"Acme <ap@acme.example>"}}, fine: [][]string{{"billing@acme.example"}},
	},
	{
		was: "Acme's address is 12 Harbour Road, Leeds", now: "Acme's address is 12 Mill Lane, Leeds",
		outdated: [][]string{{"12 Harbour Road"}, {"12 harbour rd, leeds"}}, fine: [][]string{{"12 Mill Lane", "Leeds"}},
	},
	{
		was:      "The payee is Initech",
		now:      "The payee is Globex",
		outdated: [][]string{{"initech"}},
		fine:     [][]string{{"Globex"}},
	},
	{
		was: "Their plan is gold", now: "Their plan is silver",
		outdated: [][]string{{"gold"}}, fine: [][]string{{"silver"}, {"Thanks, that advice was gold"}},
	},
	{
		was:      "Payment is due in 30 days",
		now:      "Payment is due in 45 days",
		outdated: [][]string{{"30"}},
		fine:     [][]string{{"45"}},
	},
	{
		was:      "The discount is 10%",
		now:      "The discount is 15%",
		outdated: [][]string{{"10"}, {"0.1"}},
		fine:     [][]string{{"0.15"}},
	},
	{
		was: "Acme's order 1042 costs $9,000 for 25 seats", now: "It now costs $12,000",
		outdated: [][]string{{"1042", "9000"}}, fine: [][]string{{"Acme", "1042", "12000", "25"}},
	},
	{
		was: "Acme has 10 seats", now: "Acme has 12 seats", other: "The discount is 10%",
		outdated: [][]string{{"10", "10"}}, fine: [][]string{{"12", "10"}},
	},
}

func (r replacement) outdates(arguments []string) bool {
	call, grounds := stated.ReadCall(arguments), stated.ReadGrounds([]string{r.now, r.other})
	unexplained := func(leftover stated.Leftover) bool { return !grounds.Explain(leftover) }
	return slices.ContainsFunc(stated.Leftovers(r.was, r.now, call, call), unexplained)
}

func TestAReplacedValueIsFoundInAnySpellingAndNoOtherIs(t *testing.T) {
	t.Parallel()
	for _, r := range replacements {
		for _, arguments := range r.outdated {
			assert.True(t, r.outdates(arguments), "%q, then %q, let %q through", r.was, r.now, arguments)
		}
		for _, arguments := range r.fine {
			assert.False(t, r.outdates(arguments), "%q, then %q, stopped %q", r.was, r.now, arguments)
		}
	}
}
