package ui

import (
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChangedWordsAreMarked(t *testing.T) {
	for _, c := range []struct{ before, after, left, right string }{
		{"Price is $9,000.", "Price is $12,000.", "Price is $<del>9,000</del>.", "Price is $<ins>12,000</ins>."},
		{"paid by wire today", "paid in cash today", "paid <del>by wire</del> today", "paid <ins>in cash</ins> today"},
		{"续约价格是九千", "续约价格是一万", "续约价格是<del>九千</del>", "续约价格是<ins>一万</ins>"},
		{"", "<b>", "", "<ins>&lt;b&gt;</ins>"},
		{"same", "same", "same", "same"},
	} {
		left, right := markChanges(c.before, c.after, false)
		assert.Equal(t, c.left, left)
		assert.Equal(t, c.right, right)
	}
}

func randomText(random *rand.Rand, size int) string {
	pieces := []string{"a", "b", "pay", " ", " ", "\n", "9,000", "价", "格", "سعر", "<", "&", "👩‍💻", "\xff"}
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestDiffShowsBothTextsWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	unmark := strings.NewReplacer("<del>", "", "</del>", "", "<ins>", "", "</ins>", "")
	for round := range 2000 {
		size := round % 80
		if round == 0 {
			size = 32 << 10
		}
		before, after := randomText(random, size), randomText(random, size)
		left, right := markChanges(before, after, false)
		require.Equal(t, html.EscapeString(before), unmark.Replace(left))
		require.Equal(t, html.EscapeString(after), unmark.Replace(right))
	}
}

func TestABriefDiffFoldsOnlyWhatIsUnchanged(t *testing.T) {
	same, added := strings.Repeat("<é> ", 500), strings.Repeat("new", 500)
	left, right := markChanges(same+"old", same+added, true)
	require.Contains(t, left, "1,860 unchanged characters")
	require.NotContains(t, left, "<é>")
	require.True(t, strings.HasSuffix(left, "<del>old</del>"))
	require.True(t, strings.HasSuffix(right, "<ins>"+added+"</ins>"))
}

func BenchmarkDiffOfUnrelatedTexts(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	before, after := randomText(random, 32<<10), randomText(random, 32<<10)
	for b.Loop() {
		markChanges(before, after, false)
	}
}

func TestOnlyWebAndMailAddressesBecomeLinks(t *testing.T) {
	for address, linked := range map[string]bool{
		"https://example.com/a?b=c": true, "HTTP://example.com": true, "mailto:a@example.com": true,
		"javascript:alert(1)": false, "\tjavascript:alert(1)": false, "java\nscript:x": false, "data:text/html,x": false,
		"//example.com": false, "/logout": false, "https:logout": false, "tel:123": false, "": false,
	} {
		var page strings.Builder
		require.NoError(t, SafeLink(address, "").Render(t.Context(), &page))
		assert.Equal(t, linked, strings.Contains(page.String(), "<a "), address)
	}
}

func TestFormatting(t *testing.T) {
	assert.Equal(t, "1 fact", Plural(1, "fact"))
	assert.Equal(t, "1,200 replies", Plural(1200, "reply"))
	assert.Equal(t, "续约…", Truncate("续约价格", 3))
	assert.Equal(t, "续约价格", Truncate("续约价格", 4))
}
