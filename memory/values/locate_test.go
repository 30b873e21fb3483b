package values_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/values"
)

func TestLocateFindsAValueAsItIsSpelled(t *testing.T) {
	for _, c := range []struct{ value, text, want string }{
		{"INV-7", "Pay  (INV-77) and «INV-7», please", "INV-7"},
		{"1200", "Så mye: $1,200.00.", "1,200.00"},
		{"NO9386011117947", "Use NO93 8601 1117 947 from 2027", "NO93 8601 1117 947"},
		{"nordic timber", "to\tNordic Timber!", "Nordic Timber"},
		{"INV-7", "INV-77", ""},
		{"", "anything", ""},
	} {
		start, end, found := values.Of(c.value).Locate(c.text)
		assert.Equal(t, c.want != "", found, c.text)
		assert.Equal(t, c.want, c.text[start:end])
	}
}
