package parts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExcerptsKeepTheDifferenceOrSayThatTheyCutIt(t *testing.T) {
	filler := strings.Repeat("价 ", 1500)
	before, after, cut := Excerpts(filler+"$9,000"+filler, filler+"$12,000"+filler)
	assert.False(t, cut)
	assert.Less(t, len([]rune(after)), maxShown)
	assert.Equal(t, after, strings.Replace(before, "$9,000", "$12,000", 1))
	assert.Contains(t, after, "$12,000")

	_, after, cut = Excerpts("a"+filler+"$9,000", "b"+filler+"$12,000")
	assert.True(t, cut)
	assert.NotContains(t, after, "$12,000")
}
