package ingest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/meaning/meaningtest"
	"stale/memory/memorytest"
	"stale/memory/reconcile"
)

// upload has a reviewer upload a file, and returns its page once it is read.
func (w world) upload(name, content string) *ingest.Detail {
	w.T.Helper()
	in := ingest.Message{SourceID: team, Attachments: []files.Attachment{{Name: name, Data: []byte(content)}}}
	return memorytest.Must(w.World, w.inbox.Detail, w.Reviewer, ingest.DetailQuery{ID: w.ingestAs(w.Reviewer, in).ID})
}

func TestDocuments(t *testing.T) {
	run(t, map[string]func(*testing.T, world){
		"a new version replaces its changed values and retracts its removed ones": func(t *testing.T, w world) {
			first := w.upload("prices.csv", "Product,Price\nWidget,$5\nWidget Pro,$9\nGadget,$7\nSprocket,$2\n")
			second := w.upload("prices.csv", "Product,Price\nWidget,$6\nWidget Pro,$9\nGadget,n/a\nFlange,$3\n")
			w.requireFacts("The price of Widget is $6.", "The price of Widget Pro is $9.", "The price of Flange is $3.")
			w.requireQueue(0, 0)
			require.Nil(t, first.Difference)
			require.Equal(t, &ingest.Difference{
				Earlier:   first.ID,
				Changed:   []ingest.Rewording{{Before: "The price of Widget is $5.", After: "The price of Widget is $6."}},
				Added:     []string{"The price of Flange is $3."},
				Removed:   []string{"The price of Gadget is $7.", "The price of Sprocket is $2."},
				Unchanged: 1,
			}, second.Difference)
		},
		"another customer's list is another document, under any name": func(_ *testing.T, w world) {
			w.upload("acme.csv", "Product,Price\nWidget,$12.50\n")
			w.upload("globex.csv", "Product,Price\nWidget,$11\n")
			w.upload("contract.md", "# Initech contract\n\nThe monthly fee is $500.")
			w.upload("contract.md", "# Hooli contract\n\nThe monthly fee is $700.")
			w.upload("contract.md", "# Initech contract\n\nThe monthly fee is $550.")
			w.requireFacts(
				"Acme / The price of Widget is $12.50.", "Globex / The price of Widget is $11.",
				"Initech contract / The monthly fee is $550.", "Hooli contract / The monthly fee is $700.",
			)
			w.requireQueue(0, 0)
		},
		"a document does not dispute itself": func(_ *testing.T, w world) {
			w.upload("list.csv", "Item,Price,Sale price\nWidget,$5,$4\nWidget Pro,$9,$8\n")
			w.upload("tiers.csv", "Item,Quantity,Price\nBolt,1-99,$3\nBolt,100-499,$2\n")
			w.requireQueue(0, 0)
		},
	})
}

func TestTalkCountsOnlyIfItGoesAgainstAFact(t *testing.T) {
	t.Parallel()
	// Under the race detector, the models can take longer to load than Ingest waits.
	_, err := meaningtest.Models(t).Compare(t.Context(), "Delivery is on 15 January.", "it'll ship on 22 January")
	require.NoError(t, err)
	w := world{World: memorytest.NewWithMeaning(t)}
	w.inbox = w.Stores.Inbox(t, w.Services, ingest.Options{})
	w.Stores.StartJobs(t, w.inbox.Jobs())
	talk := ingest.Message{SourceID: team, Text: "it'll ship on 22 January"}
	require.Empty(t, w.ingestAs(w.Agent, talk).Claims)

	w.Fact("delivery", "Delivery is on 15 January.", team)
	require.Equal(t, "delivery", w.item(w.deliverClaim(reconcile.ClaimQueued, talk).ReviewID).Old.ID)
}
