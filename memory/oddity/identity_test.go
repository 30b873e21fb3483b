package oddity

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichSendersLookAlike(t *testing.T) {
	const known = "billing@nordic.example.com"
	for _, c := range []struct {
		a, b  string
		alike bool
	}{
		{"billing@nordic.com", "billing@n0rdic.com", true},
		{"billing@nordic.com", "ar@nоrdic.com", true},
		{"billing@nordic.com", "ar@xn--nrdic-jye.com", true},
		{"billing@nordic.com", "ar@nor-dic.com", true},
		{"billing@nordic.com", "ar@nordics.com", true},
		{"billing@nordic.com", "ar@nodric.com", true},
		{"billing@nordic.com", "ar@mail.norbic.co.uk", true},
		{"billing@nordic.com", "billing@nordic.co", true},
		{"Team @acme.com", "The CFO <cfo@acrne.com>", true},
		{"john.smith@gmail.com", "john.smlth@gmail.com", true},
		{"Nordic Timber", "Nordic Tirnber", true},
		{known, "Billing <BILLING@nordic.example.com>", false},
		{"billing@nordic.com", "sales@nordic.com", false},
		{"billing@nordic.com", "billing@mail.nordic.com", false},
		{"ana@hotmail.com", "ben@hotmail.fr", false},
		{"ana@gmail.com", "ana@ymail.com", false},
		{"ar@branch1.com", "ar@branch2.com", false},
		{"Ticket 1041", "Ticket 1042", false},
		{"", "", false},
	} {
		a, b := identityOf(c.a), identityOf(c.b)
		assert.Equal(t, c.alike, a.looksLike(b), "%s and %s", c.a, c.b)
		assert.Equal(t, c.alike, b.looksLike(a), "%s and %s", c.b, c.a)
		shareKey := slices.ContainsFunc(a.keys(), func(key digest) bool { return slices.Contains(b.keys(), key) })
		assert.True(t, shareKey || !c.alike, "the directory would miss %s and %s", c.a, c.b)
	}
}
