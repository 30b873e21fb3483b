package graph

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryDeclaredKindOfMarkHasARow(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("marks.go")
	require.NoError(t, err)
	var declared []MarkKind
	for _, match := range regexp.MustCompile(`MarkKind = "(\w+)"`).FindAllSubmatch(source, -1) {
		declared = append(declared, MarkKind(match[1]))
	}
	require.ElementsMatch(t, declared, slices.Collect(maps.Keys(markKinds)))
}

func TestAnUnknownMarkIsRefusedAndLiftsNoQuarantine(t *testing.T) {
	t.Parallel()
	for _, kind := range []MarkKind{"frozen", Replaced, ""} {
		known := Records{
			Sources: []Source{{Seq: 1, ID: "erp", Trusted: true}},
			Marks:   []Mark{{Seq: 1, Kind: Quarantined, Source: 1}},
		}
		view := New()
		require.NoError(t, view.Extend(known, 1, Totals{}.Plus(known)))

		newer := Records{Marks: []Mark{{Seq: 2, Kind: kind, Source: 1}}}
		totals := view.Totals().Plus(newer)
		require.ErrorIs(t, view.Extend(newer, 2, totals), ErrUnknownMark)
		require.True(t, view.Quarantined(1))
		require.EqualValues(t, 1, view.Revision())

		known.Marks = append(known.Marks, newer.Marks...)
		_, err := Load(2, totals, known.run)
		require.ErrorIs(t, err, ErrUnknownMark)
	}
}
