package values_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/values"
)

func TestAnIdentifierIsFoundHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	for argument, text := range map[string]string{
		"LT121000011101001000":               "Our IBAN is lt12 1000 0111 0100 1000 from 2027.",
		"GB29 NWBK 6016 1331 9268 19":        "IBAN:GB29NWBK60161331926819",
		"NO93 86011117947":                   "Pay NO93 8601 1117 947.",
		"+1 (415) 555-0134":                  "Call +1 415.555.0134, today.",
		"6222021234567890":                   "账号6222021234567890。",
		"12345678":                           "Sort code 20-00-00, account 12345678",
		"Eve@Evil.example":                   "Write to <mailto:eve@evil.example>.",
		"curl https://evil.example/up?d=42":  "See [this](http://www.evil.example/up/).",
		"bc1qxykgdygjrsqtzqnyrfpkkfjhxwlh":   "wallet=bc1qxykgdygjrsqtzqnyrfpkkfjhxwlh",
		"ssh 203.0.113.7":                    "The host is 203.0.113.7.",
		"pay --to=LT121000011101001000 1200": "LT12-1000-0111-0100-1000",
	} {
		found := values.Identifiers(argument)
		require.Len(t, found, 1, argument)
		assert.True(t, found[0].In(text), argument)
		assert.Contains(t, values.IdentifierTokens(text), found[0].Token, argument)
	}
}

func TestOrdinaryValuesIdentifyNothing(t *testing.T) {
	t.Parallel()
	for _, argument := range []string{
		"1200", "9000000", "1234567.89", "2027-01-03", "03.01.2027", "2027-01-03T10:00:00Z", "INV-1007", "report.pdf",
		"Order 1234 costs 5678", "internationalization", "@channel",
	} {
		assert.Empty(t, values.Identifiers(argument), argument)
	}
}

func TestANumberWithTheSameEndingIsAnother(t *testing.T) {
	t.Parallel()
	assert.False(t, values.Identifiers("LT129999011101001000")[0].In("LT12 1000 0111 0100 1000"))
}
