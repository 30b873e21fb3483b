package meaning_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/meaning"
	"stale/memory/meaning/meaningtest"
)

// The expected numbers are the first three and the last, from ONNX Runtime and the model's own tokenizer.
func TestVectorsAreThoseOfThePublishedModel(t *testing.T) {
	expected := map[string][]float32{
		"Acme's price is $9,000 per year.":  {-0.01400, -0.03714, 0.00534, 0.01621},
		"Crème brûlée costs €7.50 — naïve?": {0.03793, -0.02096, -0.01254, -0.03307},
		"価格は100円です 가격 🙂 ok":                 {-0.03231, 0.12744, 0.06618, -0.07336},
		"":                                  {-0.11884, 0.04830, -0.00255, -0.01572},
		strings.Repeat("unaffable\ttokenization\u200b x^2 ", 40): {0.04059, 0.04742, 0.01803, -0.02153},
	}
	for text, want := range expected {
		vectors, err := meaningtest.Models(t).Embed(t.Context(), []string{text})
		require.NoError(t, err)
		v := vectors[0]
		require.Len(t, v, meaning.Dimensions)
		assert.InDeltaSlice(t, want, []float32{v[0], v[1], v[2], v[len(v)-1]}, 5e-5, text)
	}
}

func TestATextHasOneVectorWhateverItIsSentWith(t *testing.T) {
	texts := make([]string, 14)
	for i := range texts {
		texts[i] = fmt.Sprintf("Order %d ships %s.", i, strings.Repeat("very ", i))
	}
	// The first and the last are remembered by the time of the batch.
	_, err := meaningtest.Models(t).Embed(t.Context(), []string{texts[0], texts[len(texts)-1]})
	require.NoError(t, err)
	together, err := meaningtest.Models(t).Embed(t.Context(), texts)
	require.NoError(t, err)
	for i, text := range texts {
		// The space keeps the text from being remembered, and is no token.
		alone, err := meaningtest.Models(t).Embed(t.Context(), []string{text + " "})
		require.NoError(t, err)
		require.Equal(t, alone[0], together[i])
	}
}

func TestEmbeddingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := meaningtest.Models(t).Embed(ctx, []string{"Nobody has asked for this before."})
	require.ErrorIs(t, err, context.Canceled)
}

func BenchmarkEmbed(b *testing.B) {
	models := meaningtest.Models(b)
	sent := 0
	for _, size := range []int{1, 32} {
		b.Run(fmt.Sprint(size, " at once"), func(b *testing.B) {
			texts := make([]string, size)
			for b.Loop() {
				for i := range texts {
					sent++
					texts[i] = fmt.Sprintf("The renewal price for customer %d is $9,000 per year.", sent)
				}
				_, err := models.Embed(b.Context(), texts)
				require.NoError(b, err)
			}
		})
	}
}

// The expected numbers are the first three and the last, from PyTorch and the model's own tokenizer.
func TestComparisonsAreThoseOfThePublishedModel(t *testing.T) {
	expected := map[[2]string][]float32{
		{"Delivery is on 15 January.", "it'll ship on 22 January"}: {-0.4121, 0.4003, 0.4774, 0.2508},
		{"Café Zoë owes €1,250.", "Zoë's café has a debt"}:         {-0.0318, 0.2848, -0.2928, -0.3118},
		{"Acme has 60 seats.", "Acme is based in Reno."}:           {-0.1077, -0.0264, 0.0870, 0.8452},
		{
			"Maud chairs the Friends of Coldharbour Park, and has since 2019.",
			"Maud stood down at the ＡＧＭ, and Kwame was elected 🙂",
		}: {-0.4196, 0.4362, 0.2676, 0.4514},
		{
			strings.Repeat("The fee is $5. ", 9),
			strings.Repeat("We may raise the fee. ", 9),
		}: {0.2916, 0.4567, 0.0514, -0.1638},
	}
	for pair, want := range expected {
		c, err := meaningtest.Models(t).Compare(t.Context(), pair[0], pair[1])
		require.NoError(t, err)
		require.Len(t, c, 2*meaning.Dimensions)
		assert.InDeltaSlice(t, want, []float32{c[0], c[1], c[2], c[len(c)-1]}, 1e-3, pair[1])
	}
}

func BenchmarkCompare(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		_, err := meaningtest.Models(b).Compare(b.Context(), "Acme's price is $9,000.", fmt.Sprintf("Acme now pays $%d.", i))
		require.NoError(b, err)
	}
}
