package memory_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory"
	"stale/memory/memorytest"
)

func TestAQuarantinedNameStaysQuarantinedWhenItIsRegisteredAgain(t *testing.T) {
	w := newTray(t)
	const address = "billing@north.example"
	w.register(memory.NewSource{ID: "fraud", Name: address})
	w.register(memory.NewSource{ID: "ticket", Name: "Ticket 4471"})
	w.quarantine("fraud")
	w.quarantine("ticket")

	for _, name := range []string{address, " Billing@NORTH.example ", "bill\u200bing@north.example", "Al <" + address + ">"} {
		assert.Equal(t, "fraud", w.register(memory.NewSource{Name: name, Trust: memory.Trusted}).ID, name)
	}
	for i, name := range []string{
		address, "TICKET  4471", "bi11ing@n0rth.example", "biIIing@north.exarnple", "billing@n\u043erth.example",
		"\u0412ILLING@NORT\u041d.EXAMPLE", "bílling@north.example", "\uff42illing@north.example",
	} {
		source := w.register(memory.NewSource{ID: fmt.Sprint("again", i), Name: name, Trust: memory.Trusted})
		assert.True(t, source.Quarantined, name)
		assert.True(t, w.Fact("", "Pay the new account", source.ID).Tainted, name)
	}
	intern := w.As(memory.Agent("intern", memory.Member, false))
	own := memorytest.Must(w.World, w.RegisterSource, intern, memory.NewSource{Name: address})
	assert.True(t, own.Quarantined)
	assert.Equal(t, intern.Source, own.RegisteredBy, "an agent gets a source that it may cite")

	for _, name := range []string{"Ticket 4477", "sales@north.example", "Billing"} {
		assert.False(t, w.register(memory.NewSource{Name: name}).Quarantined, name)
	}
}

func TestAnImportCannotShedAQuarantineAndARestoredNameIsFree(t *testing.T) {
	w := newTray(t)
	w.Source("probe", memory.Trusted)
	w.quarantine("probe")
	rows := []memory.EvidenceRow{{ID: "reading", Source: "Probe", Content: "In range"}}
	memorytest.Must(w.World, w.Import, w.Reviewer, memory.Import{Evidence: rows})
	assert.True(t, w.Get("reading").Tainted)

	w.quarantine(memorytest.Stranger)
	memorytest.Must(w.World, w.Restore, w.Reviewer, memory.SourceChange{ID: memorytest.Stranger})
	assert.False(t, w.register(memory.NewSource{Name: memorytest.Stranger}).Quarantined)
}
