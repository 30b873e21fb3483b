package stated_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/ingest/stated"
)

func TestAReplacedValueIsSwappedAsItIsSpelled(t *testing.T) {
	t.Parallel()
	type texts map[string]string
	for _, c := range []struct {
		was, now             string
		sentences, arguments texts
	}{
		{
			"The price is $9,000", "The price is now $12,500.50, up from $9,000",
			texts{"Quote Acme $9,000 today.": "Quote Acme $12,500.50 today.", "It's $9k": "It's $12,500.50",
				"Order 9000 units for $19,000 or €9,000": ""},
			texts{"9000": "12500.5", "9000.00": "12500.5", "900000": "1250050", "90": ""},
		},
		{
			"Delivery is on 4 March 2027", "Delivery is on 18 April 2027",
			texts{"Book a van for March 4": "Book a van for 18 April 2027", "Book 4 vans in March": ""},
			texts{"2027-03-04": "2027-04-18", "2027-03-04T09:00:00Z": "2027-04-18T09:00:00Z", "2026-03-04": ""},
		},
		{
			"Acme's CFO is Dana Lee", "Acme's CFO is Omar Haddad",
			texts{"Send it to Dana Lee at Acme": "Send it to Omar Haddad at Acme", "Ask Lee Marvin": ""}, nil,
		},
		{
			"Pay to DE89 3704 0044 0532 0130 00, and tell ap@acme.com", "Pay to GB29 NWBK 6016 1331 9268 19, and tell bills@acme.com",
			nil, texts{"DE89370400440532013000": "GB29NWBK60161331926819", "ap@acme.com": "bills@acme.com"},
		},
		{
			"Terms are 30 days with 5% off", "Terms are 45 days with 2.5% off",
			texts{"Due in 30 days, 5% off 30 seats": "Due in 45 days, 2.5% off 30 seats"}, texts{"30": "45", "0.05": "0.025"},
		},
		{"It costs $5 or $6", "It costs $7", texts{"Charge $5": ""}, nil},
	} {
		var swaps stated.Swaps
		swaps.Add(c.was, c.now)
		check := func(cases texts, apply func(string) string) {
			for text, want := range cases {
				if want == "" {
					want = text
				}
				assert.Equal(t, want, apply(text), c.now)
			}
		}
		check(c.sentences, swaps.Apply)
		check(c.arguments, swaps.ApplyToArgument)
	}
}
