package claims_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/ingest/claims"
	"stale/memory/internal/fulltext"
)

// reconciled judges a claim against the facts that its searches find. A fact's id is its place in the list.
func reconciled(said string, contents ...string) claims.Match {
	return claims.Reconcile(claims.Claim{Content: said}, foundFor(said, contents...))
}

func foundFor(said string, contents ...string) []claims.Fact {
	claim := claims.Claim{Content: said}
	var found []claims.Fact
	for i, content := range contents {
		if content == said ||
			slices.ContainsFunc(claims.Queries(claim), func(query string) bool { return fulltext.Finds(query, content) }) {
			found = append(found, claims.Fact{ID: fmt.Sprint(i), Content: content})
		}
	}
	return found
}

func relation(fact, said string) claims.Relation { return reconciled(said, fact).Relation }

// eachPair goes through lines of the form "fact | claim".
func eachPair(lines string, check func(fact, said string)) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		fact, said, _ := strings.Cut(strings.TrimSpace(line), " | ")
		check(fact, said)
	}
}

func TestSpellingsOfAValueAreOneAndOtherValuesAreNot(t *testing.T) {
	values := [][]string{
		{
			"$12k",
			"12,000 USD",
			"$12,000.00",
			"USD 12000",
			"US$12K",
			"twelve thousand dollars",
			"$12 000",
			"$0.012M",
			"＄１２,０００",
		},
		{"€12,000", "12.000,00 €", "12k euros", "EUR 12'000"},
		{"C$12,000", "$12,000 CAD"},
		{"$1,200", "$1.2k"},
		{"$250", "two hundred and fifty dollars"},
		{"-$1,200", "($1,200)"},
		{"10%", "ten percent", "10.0 per cent"},
		{"14 days", "two weeks", "336 hours"},
		{"1 GB", "1000MB"},
		{"1 Gb"},
		{
			"3 March 2027",
			"March 3rd, 2027",
			"2027-03-03",
			"Wed, Mar. 3 2027",
			"the 3rd of March 2027",
			"3-Mar-27",
			"03/03/2027",
		},
		{"15 March 2027", "15/03/2027", "3/15/27", "15.03.2027"},
		{"3 March 2028"},
		{"3pm", "15:00", "3:00 p.m."},
		{"3am", "03:00"},
		{"DE89 3704 0044 0532 0130 00", "DE89370400440532013000"},
		{"+1 415 555 0134", "+1 (415) 555-0134"},
		{"1.10", "v1.10"},
		{"1.1"},
		{"007"},
		{"7"},
		{"abcDEF123"},
		{"ABCdef123"},
		{"Williams"},
		{"William"},
		{"C"},
		{"C++"},
		{"C#"},
	}
	for i, spellings := range values {
		for j, others := range values {
			for _, a := range spellings {
				for _, b := range others {
					assert.Equal(t, i == j, relation("The setting is "+a, "the setting is "+b) == claims.Confirm, "%s | %s", a, b)
				}
			}
		}
	}
}

func TestClearChangesReplace(t *testing.T) {
	eachPair(`
		Renewal price is $9,000 per year | the price is now $12k
		Renewal price is $9,000 per year | The renewal price is no longer $9,000.
		Renewal price is $9,000 per year | Renewal price: $9,000 -> $12,000
		The fee is $5. | The fee went up from $5 to $6.
		The fee went up from $5 to $6. | The fee is $5.
		the price is now $12k | The price is back to $9,000.
		The fee is $5. | The fee is $6, not $5.
		Order 12 will ship on May 5. | Order 12 won't ship on May 5.
		Globex is no longer a customer. | Globex is a customer.
		Maria owns the Globex account. | The Globex account is owned by Devon.
		The CEO of Acme is Ann Lee. | Raj Patel is the Chief Executive Officer of Acme.
		The Status of INV-052 is Open. | The Status of INV-052 is Closed.`,
		func(fact, said string) {
			assert.Equal(t, claims.Supersede, relation(fact, said), "%s | %s", fact, said)
		})
}

func TestWhatCanStandBesideAFactIsAdded(t *testing.T) {
	eachPair(`
		Acme's price is $9,000. | Globex's price is now $12,000.
		The price is $9,000 for Acme. | The price is $12,000 for Globex.
		For Acme, the price is $9. | For Globex, the price is $12.
		We charge Acme $9,000. | We charge Globex $12,000.
		Customer: Acme; Price: $9,000 | Customer: Globex; Price: $5,000
		Invoice INV-052 is for $300. | Invoice INV-053 is for $300.
		The Amount of 1001 is $5. | The Amount of 1002 is $5.
		We received invoice INV-052. | We received invoice INV-053.
		tested with Postgres | tested with MySQL
		Dana is working on OPS-1. | Dana is working on OPS-2.
		Plan A costs $5. | Plan B costs $9.
		Цена 9000 рублей | Офис закрыт`,
		func(fact, said string) {
			assert.Equal(t, claims.Add, relation(fact, said), "%s | %s", fact, said)
			assert.Equal(t, claims.Add, judged(t, fact, said), "%s | %s", fact, said)
		})
}

func TestWhatTheRulesCannotJudgeGoesToAPerson(t *testing.T) {
	eachPair(`
		Renewal price is $9,000 per year | the price is $12k
		Renewal price is $9,000 per year | Acme wants $12,000 for the renewal
		The price is $12,000 per year. | The price is $1,000 per month.
		The price is $9,000. | The price increased by $500.
		The price is $9,000. | The price went up from $10,000 to $12,000.
		The price is $9,000. | The price is not $12,000.
		The price is €9,000. | The price is €9.000.
		The price of Widget is $5. | The cost of Widget is $3.
		The price of Widget is $5. | The total price of Widget is $50.
		Acme's renewal discount is $500. | Acme's renewal is now $12k.
		The launch is on 4 March 2027. | The launch is on 03/04/2027.
		The launch is on 4 March. | The launch is on 4 March 2028.
		The launch is on 4 March. | Launch postponed.
		Acme paid Globex $500. | Acme was paid $500 by Globex.
		Acme owes Globex $500. | Globex owes Acme $500.
		The flight is from Paris to Rome. | The flight is from Rome to Paris.
		Acme paid $500. | Acme paid $700.
		The office is closed on Dec 25. | The office is closed on Jan 1.
		The SDK requires Python. | The SDK requires Docker.
		Acme has an office in Berlin. | Acme now has an office in Madrid.
		Paula is the CFO. | Paula was the CFO.
		Paula is the CFO. | Paula is the CTO.
		The contact is Dan. | The contact is Daniel.
		The deposit is refundable. | The deposit is refunded.
		At Acme, Ann is the buyer. | At Acme, Raj is the buyer.
		OPS-12 is assigned to Lena. | Marcus is taking OPS-12.
		The invoice is paid. | The invoice is being paid.
		The invoice is paid. | The invoice is to be paid.
		Our bank account is 12345678. | Our bank details have changed.
		Acme's IBAN is DE89370400440532013000. | Please update our bank details: IBAN GB29NWBK60161331926819
		The fee is $5. Payment is by card. | The fee is $6.
		担当者は田中さんです。 | 担当者は佐藤さんです。
		Rechnung 52 ist bezahlt. | Rechnung 52 ist nicht bezahlt.
		कीमत 9000 रुपये है | कीमत 12000 रुपये है
		السعر ٩٠٠٠ ريال | السعر ١٢٠٠٠ ريال`,
		func(fact, said string) {
			assert.Equal(t, claims.Conflict, judged(t, fact, said), "%s | %s", fact, said)
		})
}

func TestSeveralFacts(t *testing.T) {
	const renewal, support, raised = "Renewal price is $9,000 per year", "Support price is $500", "Renewal price is $12,000 per year"
	for _, c := range []struct {
		name, said string
		facts      []string
		relation   claims.Relation
		ids        []string
	}{
		{"one price fits", "the price is now $12k", []string{"The price list is on the wiki", renewal}, claims.Supersede, []string{"1"}},
		{"two prices fit", "the price is now $12k", []string{renewal, support}, claims.Conflict, []string{"0", "1"}},
		{"the claim says which", "the support price is now $600", []string{renewal, support}, claims.Supersede, []string{"1"}},
		{"equal facts go together", raised, []string{renewal, "The renewal price is $9k a year."}, claims.Supersede, []string{"0", "1"}},
		{"facts that disagree do not", raised, []string{renewal, "Renewal price is $7,000 per year"}, claims.Conflict, []string{"0", "1"}},
		{"an echo does not keep the old value alive", raised, []string{raised, renewal}, claims.Supersede, []string{"1"}},
		{"nor does a vague one", "the price is now $12k", []string{"the price is now $12k", renewal}, claims.Supersede, []string{"1"}},
		{"a repeat is not held up by its neighbours", raised, []string{"Renewal price is $12,000 per year plus tax", raised}, claims.Confirm, []string{"1"}},
		{"a vague repeat is", "the price is $500", []string{renewal, support}, claims.Conflict, []string{"0", "1"}},
	} {
		match := reconciled(c.said, c.facts...)
		assert.Equal(t, c.relation, match.Relation, c.name)
		assert.ElementsMatch(t, c.ids, match.Facts, c.name)
	}
}

func TestALongFactIsNeverJudgedTheSameByItsBeginning(t *testing.T) {
	long := "The terms are " + strings.Repeat("long ", 500)
	assert.Equal(t, claims.Conflict, relation(long+"and the fee is $5", long+"and the fee is $6"))
}

func TestQueriesRunFromNarrowToWideAndLeaveOutValues(t *testing.T) {
	assert.Equal(
		t, []string{"Acme renewal price", "Acme", "price", "renewal"},
		claims.Queries(claims.Claim{Content: "Acme's renewal price is now $12k per year"}),
	)
	assert.Equal(
		t, []string{"Invoice INV-052 due", "Invoice INV-052", "INV-052"},
		claims.Queries(claims.Claim{Content: "Invoice INV-052 is due on 3 May"}),
	)
}
