package trust_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func TestAQuarantinedNameStaysQuarantinedWhenItIsRegisteredAgain(t *testing.T) {
	w := memorytest.NewQueue(t)
	const address = "billing@north.example"
	w.Register(trust.NewSource{ID: "fraud", Name: address})
	w.Register(trust.NewSource{ID: "ticket", Name: "Ticket 4471"})
	w.QuarantineSource("fraud")
	w.QuarantineSource("ticket")

	for _, name := range []string{address, " Billing@NORTH.example ", "bill\u200bing@north.example", "Al <" + address + ">"} {
		assert.Equal(t, "fraud", w.Register(trust.NewSource{Name: name, Trust: memory.Trusted}).ID, name)
	}
	for i, name := range []string{
		address, "TICKET  4471", "bi11ing@n0rth.example", "biIIing@north.exarnple", "billing@n\u043erth.example",
		"\u0412ILLING@NORT\u041d.EXAMPLE", "bílling@north.example", "\uff42illing@north.example",
	} {
		source := w.Register(trust.NewSource{ID: fmt.Sprint("again", i), Name: name, Trust: memory.Trusted})
		assert.True(t, source.Quarantined, name)
		assert.True(t, w.Fact("", "Pay the new account", source.ID).Tainted, name)
	}
	intern := w.As(memory.Agent("intern", memory.Member, false))
	own := memorytest.Must(w.World, w.Trust.RegisterSource, intern, trust.NewSource{Name: address})
	assert.True(t, own.Quarantined)
	assert.Equal(t, intern.Source, own.RegisteredBy, "an agent gets a source that it may cite")

	for _, name := range []string{"Ticket 4477", "sales@north.example", "Billing"} {
		assert.False(t, w.Register(trust.NewSource{Name: name}).Quarantined, name)
	}
}

func TestAnImportCannotShedAQuarantineAndARestoredNameIsFree(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Source("probe", memory.Trusted)
	w.QuarantineSource("probe")
	rows := []importer.EvidenceRow{{ID: "reading", Source: "Probe", Content: "In range"}}
	memorytest.Must(w.World, w.Importer.Import, w.Reviewer, importer.Import{Evidence: rows})
	assert.True(t, w.Get("reading").Tainted)

	w.QuarantineSource(memorytest.Stranger)
	memorytest.Must(w.World, w.Trust.Restore, w.Reviewer, trust.SourceChange{ID: memorytest.Stranger})
	assert.False(t, w.Register(trust.NewSource{Name: memorytest.Stranger}).Quarantined)
}

func TestNamesAreFoundAmongMoreSourcesThanAWriteReadsUnderItsLock(t *testing.T) {
	w := memorytest.NewQueue(t)
	const many = 300
	ids := make([]string, many)
	for i := range ids {
		ids[i] = w.Register(trust.NewSource{Name: fmt.Sprintf("customer%d@north.example", i)}).ID
	}
	w.Fact("price", "The price is $9", memorytest.Team)

	update := nodes.Update{ID: "price", NewContent: "The price is $1"}
	update.Author = "Customer7@north.example"
	assert.Equal(t, memory.Queued, memorytest.Must(w.World, w.Nodes.Update, w.Agent, update).Outcome)

	for query, want := range map[string]int{"customer7@": 1, "CUSTOMER29": 11, "@north": many, ids[3]: 1, "south": 0} {
		assert.Equal(
			t,
			want,
			memorytest.Must(w.World, w.Trust.Sources, w.Agent, trust.SourcesQuery{Query: query}).Total,
			query,
		)
	}
	for _, id := range ids {
		w.QuarantineSource(id)
	}
	assert.True(t, w.Register(trust.NewSource{ID: "again", Name: "customer299@north.example"}).Quarantined)
	assert.False(t, w.Register(trust.NewSource{ID: "other", Name: "sales@north.example"}).Quarantined)
}
