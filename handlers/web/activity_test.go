package web_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/services"
)

// failingLedger loses its connection when it is asked for entries past the first batch.
type failingLedger struct{ services.Store }

func (l failingLedger) Events(
	ctx context.Context, workspace string, filter ledger.EventFilter,
) ([]*memory.Event, int, error) {
	if filter.Before != 0 || filter.Actor != "" {
		return nil, 0, errors.New("the connection was lost")
	}
	return l.Store.Events(ctx, workspace, filter)
}

func TestActivityIsListedAndExportedWhole(t *testing.T) {
	const facts = 520 // More than one batch of an export.
	s := handlertest.New(t)
	var writers sync.WaitGroup
	for i := range facts {
		writers.Go(func() {
			_, err := s.Nodes.Remember(
				t.Context(), s.Agent,
				nodes.Statement{
					ID:       fmt.Sprint("f", i),
					Kind:     graph.Fact,
					Content:  fmt.Sprint("Fact ", i),
					SourceID: memorytest.Team,
				},
			)
			assert.NoError(t, err)
		})
	}
	writers.Wait()
	const awkward = "=HYPERLINK(\"x\"), <b>续约\u00a0</b>\nשלום"
	memorytest.Must(s.World, s.Nodes.Update, s.Reviewer, nodes.Update{ID: "f0", NewContent: awkward, Reason: "@once"})
	ana := s.SignIn(handlertest.Email)

	t.Run("sentences", func(t *testing.T) {
		page := ana.Get(handlertest.Path("/activity?node=f0")).Expect(http.StatusOK).Body
		assert.Equal(t, 2, strings.Count(page, `id="entry-`))
		assert.Contains(t, page, `href="`+handlertest.Path("/nodes/f0@1")+`"><bdi>Fact 0</bdi>`)
		assert.Contains(t, page, handlertest.Path("/activity.csv?node=f0"))
		assert.NotContains(t, page, "<b>")
		assert.Contains(t, ana.Get(handlertest.Path("/activity?cursor=5")).Body, "created a key for")
		assert.Contains(
			t, ana.Get(handlertest.Path("/activity?source=lost")).Expect(http.StatusNotFound).Body, `value="lost"`,
		)
		assert.Contains(t, ana.Get(handlertest.Path("/activity?actor=agent:idle")).Body, "Nothing matches")
	})
	t.Run("CSV keeps the filters", func(t *testing.T) {
		for query, want := range map[string]int{
			"limit=1": int(s.Counts().Revision), "actor=agent:billing": facts + 2, "source=team": facts + 1,
			"node=f0": 2, "node=f0&actor=agent:billing": 1, "source=team&actor=agent:idle": 0,
		} {
			file := ana.Get(handlertest.Path("/activity.csv?" + query)).Expect(http.StatusOK)
			assert.Contains(t, file.Header.Get("Content-Disposition"), "attachment")
			rows, err := csv.NewReader(strings.NewReader(file.Body)).ReadAll()
			require.NoError(t, err)
			require.Len(t, rows, 1+want, query)
			if query == "node=f0" {
				assert.Equal(t, []string{"'" + awkward, "1", "'@once"}, rows[1][6:9])
			}
		}
		ana.Get(handlertest.Path("/activity.csv?node=lost")).Expect(http.StatusNotFound)
	})
	t.Run("JSON Lines has each entry once, and its text exactly", func(t *testing.T) {
		file, next := ana.Get(handlertest.Path("/activity.jsonl")).Expect(http.StatusOK).Body, s.Counts().Revision
		assert.Contains(t, file, strings.ReplaceAll(strconv.Quote(awkward), `\u00a0`, "\u00a0"))
		for line := range strings.Lines(file) {
			var event memory.Event
			require.NoError(t, json.Unmarshal([]byte(line), &event))
			require.Equal(t, next, event.Revision)
			next--
		}
		assert.Zero(t, next)
	})
	t.Run("a fault midway breaks the download", func(t *testing.T) {
		faulty := serveOver(t, s, ana, failingLedger{s.Stores.Ledger}, s.Stores.Graphs)
		for _, page := range []string{"/activity.csv", "/activity.jsonl"} {
			_, partial, err := faulty.download(handlertest.Path(page))
			require.ErrorIs(t, err, io.ErrUnexpectedEOF)
			assert.Regexp(t, "\nINCOMPLETE: .*\n$", partial)
		}
		status, _, err := faulty.download(handlertest.Path("/activity.csv?actor=agent:billing"))
		require.NoError(t, err)
		assert.Equal(t, http.StatusServiceUnavailable, status, "a fault before the first entry is an error page")
	})
}
