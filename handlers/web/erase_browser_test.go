package web_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

// checkErasePage checks a page at two widths, and takes its picture when STALE_SCREENSHOTS names a folder.
func checkErasePage(b *webtest.Browser, name string) {
	for _, width := range []int{390, 1280} {
		b.SetViewport(width, 900)
		b.Axe()
		if folder := os.Getenv("STALE_SCREENSHOTS"); folder != "" {
			b.Screenshot(filepath.Join(folder, name+"-"+strconv.Itoa(width)+".png"), true)
		}
	}
}

func TestTheErasePageNamesWhatIsSomeoneElses(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t).StartInbox()
	memorytest.Must(
		s.World, s.Trust.RegisterSource, s.Agent,
		trust.NewSource{ID: "jane", Name: "Café Lune", Trust: memory.Trusted},
	)
	for _, source := range []string{"jane", memorytest.Team} {
		memorytest.Must(s.World, s.Inbox.Ingest, s.Agent, ingest.Message{SourceID: source, Text: "The late fee is $50."})
	}
	s.Fact("phone", "Her number is 555 0100", "jane")
	memorytest.Must(
		s.World, s.Nodes.Update, s.Reviewer,
		nodes.Update{ID: "phone", NewContent: "She has no phone", Reason: "<b>555 0100</b> is dead."},
	)
	recall := s.Judged(memorytest.Must(s.World, s.Recalls.Start, s.Reviewer, s.Dairy()))
	b := s.Browser(handlertest.Email)
	confirm := func(done string) {
		b.Fill("Reason", "Asked for by its subject.")
		b.Click("I understand that this cannot be undone")
		b.Click("Erase for good")
		b.WaitText(done)
	}

	b.Go(handlertest.Path("/sources/jane/erase"))
	require.Contains(t, b.Text("#others"), "<b>555 0100</b> is dead.")
	require.Contains(t, b.Text("#namesakes"), "orders@lune.example")
	b.WaitText("1 fact will live on")
	checkErasePage(b, "erase-source")

	b.Go(handlertest.Path("/recalls/" + recall + "/things/cafe"))
	checkErasePage(b, "recall-thing")
	b.Click("Erase name…")
	b.WaitText("the name and the address")
	confirm("This customer has no name or address left to erase")

	b.Go(handlertest.Path("/recalls/" + recall))
	b.Click("Erase notes…")
	b.WaitText("Erase all that was written in this recall?")
	require.Contains(t, b.Text("#others"), "The probe read high.")
	confirm("This recall has no notes left to erase")

	for _, path := range []string{"", "/notices/cafe", "/dossier"} {
		b.Go(handlertest.Path("/recalls/" + recall + path))
		require.Contains(t, b.Text("body"), memory.ErasedText, path)
		require.NotContains(t, b.Text("body"), "Lune", path)
		require.NotContains(t, b.Text("body"), "The probe read high.", path)
	}
	b.Go(handlertest.Path("/activity"))
	b.WaitText("erased the notes of")
	b.WaitText("erased the thing cafe")
}
