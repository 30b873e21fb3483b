package values_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/values"
)

func TestAnIDHasOneIdentityHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	groups := [][]string{
		{"INV-0042", "inv42", " Inv 42.", "INV\u200b-42", "ＩＮＶ－４２", "ΙΝV-42", "ÍNV_042", "lNV-OO42", "INV-٤٢"},
		{"INV-420"},
		{"INV-402"},
		{"1001", "01001", "1,001", "1001.00", "#1001", "10 01", "1OO1", "10-01"},
		{"10.01", "10.010", "$10.01"},
		{"NO93 8601 1117 947", "no9386011117947", "NO93.8601.1117.947"},
		{"СЧВ-7", "счв 7"},
		{"Straße 5", "STRASSE-5"},
		{"", " ", "--", "\u200b", "\u3164"},
	}
	seen := map[string]bool{}
	for _, spellings := range groups {
		identity := values.Identity(spellings[0])
		assert.False(t, seen[identity], "%q is taken for another id", spellings[0])
		seen[identity] = true
		for _, spelling := range spellings {
			assert.Equal(t, identity, values.Identity(spelling), "%q", spelling)
		}
	}
}
