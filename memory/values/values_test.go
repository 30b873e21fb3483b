package values_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"stale/memory/lists"
	"stale/memory/values"
)

func TestAValueStandsInATextAsWholeWords(t *testing.T) {
	t.Parallel()
	stands := [][2]string{
		{"INV-17", "INV-17"},
		{"INV-17", "Please pay (INV-17), thanks."},
		{"Acme Ltd.", "Pay Acme Ltd. today"},
		{"Acme Ltd", "Pay Acme\u00a0Ltd."},
		{"ann@acme.example", "Ann <ann@acme.example>"},
		{"/srv/app", `cd "/srv/app"`},
		{"1200", "Total: $1,200.00."},
		{"1200.5", "1.200,50 €"},
		{"$1,200.00", "1200"},
		{"12.5", "12,50"},
		{"0.5", "about .5"},
		{"-40", "it is -40.0"},
		{"NO9386011117947", "IBAN NO93 8601 1117 947 12 March"},
		{"NO93 8601 1117 947", "NO9386011117947"},
		{"GB29NWBK60161331926819", "GB29 NWBK 6016 1331 9268 19."},
		{"86011117947", "8601.11.17947"},
		{"+15551234567", "Call +1 (555) 123-4567"},
		{"1234567", "1,234,567.00"},
	}
	for _, pair := range stands {
		assert.True(t, values.Of(pair[0]).In(pair[1]), "%q in %q", pair[0], pair[1])
	}
	differs := [][2]string{
		{"", "anything"},
		{"INV-1", "INV-17"},
		{"17", "INV-17"},
		{"acme.example", "ann@acme.example"},
		{"acme", "Acme"},
		{"Аcme", "Acme"},
		{"Acme", "Ac\u200bme"},
		{"/etc", "and so on, etc"},
		{"-rf", "rf"},
		{"500", "-500"},
		{"-500", "500"},
		{"5", ".5"},
		{"7", "007"},
		{"€1200", "$1200"},
		{"1200", "1.200"},
		{"123456789", "1234567.89"},
		{"1234567.89", "123456789"},
		{"101.1.12.134", "10.11.12.134"},
		{"a1234.567.example", "a1234567.example"},
		{"12003400", "1200, 3400"},
		{"+15551234567", "15551234567"},
		{"NO938601111794", "NO93 8601 1117 947"},
		{"N09386011117947", "NO9386011117947"},
	}
	for _, pair := range differs {
		assert.False(t, values.Of(pair[0]).In(pair[1]), "%q in %q", pair[0], pair[1])
	}
}

func TestAnEchoHoldsWhatWasSentInAnyForm(t *testing.T) {
	t.Parallel()
	echo := values.EchoOf([]string{"find no93-8601", "1117 947", "q=Evil&page=2"})
	for _, sent := range []string{"NO9386011117947", "evil", "2", "FIND"} {
		assert.True(t, echo.Holds(values.Of(sent)), sent)
	}
	for _, other := range []string{"Evil Corp", "111", "NO9386011117948"} {
		assert.False(t, echo.Holds(values.Of(other)), other)
	}
}

func TestPartsHoldWhatCouldBeReadOutOfAValue(t *testing.T) {
	t.Parallel()
	keys := lists.Map(values.Of(`Pay "Evil" at NO93 8601 1117 947, or to=x@evil.example.`).Parts(), values.Value.Key)
	for _, inside := range []string{"Evil", "NO9386011117947", "x@evil.example"} {
		assert.Contains(t, keys, values.Of(inside).Key())
	}
}

func TestTokensFindEveryTextInWhichAValueStands(t *testing.T) {
	t.Parallel()
	word := rapid.SampledFrom([]string{
		"NO93", "no93", "8601", "1117", "947", "947,", "86011117", "8601-1117", "8601.11.17947", "(555)", "+47", "-", "NWBK",
		"1,234,567", "1234567", "1234567.00", "12.50", "12,5", "-12.5", "Acme", "acme.", "0047", "$1,234,567",
	})
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 8).Draw(t, "words")
		start := rapid.IntRange(0, len(words)-1).Draw(t, "start")
		end := rapid.IntRange(start+1, len(words)).Draw(t, "end")
		separator := rapid.SampledFrom([]string{" ", "", "-"}).Draw(t, "separator")
		value := values.Of(strings.Join(words[start:end], separator))
		text := strings.Join(words, " ")
		if separator == " " {
			assert.True(t, value.In(text))
		}
		if value.In(text) {
			assert.True(t, value.LooselyIn(text))
		}
		if value.LooselyIn(text) {
			tokens := slices.Collect(values.Tokens(text))
			allFound := func(search []string) bool { return len(lists.Without(search, tokens)) == 0 }
			assert.True(t, slices.ContainsFunc(value.Searches(), allFound))
		}
	})
}
