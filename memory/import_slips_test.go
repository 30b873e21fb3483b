package memory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/recall"
)

func TestImportTakesOnlyTheTypesOfPacks(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	cars := memory.Import{Things: []memory.ThingRow{{ID: "v2", Type: "Release"}, {ID: "vin", Type: "Car"}}}
	rows := memorytest.Refused(w, memory.Invalid, w.Import, w.Reviewer, cars).Details.Rows
	assert.Equal(t, []memory.RowError{{
		File: memory.ThingsFile, Row: 2, Column: "type",
		Message: `No recall pack has the type "car". Write one of: batch, component, customer, deployment, lot, release, shipment. A pack of your own can add more.`,
	}}, rows)

	wider := w.Stores.Service(t, memory.Options{Packs: append(recall.Shipped(), recall.Pack{Name: "cars", Types: []string{"car"}})})
	require.Equal(t, 2, memorytest.Must(w, wider.Import, w.Reviewer, cars).Things.New)
	assert.Zero(t, imported(w, cars).Changes(), "what is stored outlives its pack")
}

func TestImportSkipsWhatWasErased(t *testing.T) {
	t.Parallel()
	w, secret := memorytest.New(t), memorytest.Marker()
	in := bakeryRows()
	in.Evidence[0].Content, in.Evidence[1].Content, in.Decisions[2].Content = secret, secret, secret
	imported(w, in)
	for _, id := range []string{"wet", "release"} {
		w.Erase(id)
		again := imported(w, in)
		assert.Zero(t, again.Revision, id)
		assert.Equal(t, memory.ImportCount{Unchanged: 2}, again.Evidence, id)
		assert.Equal(t, memory.ImportCount{Unchanged: 2}, again.Decisions, id)
	}
	in.Decisions = append(in.Decisions, memory.DecisionRow{ID: "release", Evidence: "another", About: "flour"})
	assert.Zero(t, imported(w, in).Revision, "an erased decision gains no links")
	w.RequireGone(secret)
}
