package recall_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/things"
)

func TestListsOfRecallsQuestionsAndThings(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	drift := w.Dairy()
	memorytest.Must(w, w.Importer.Import, w.Reviewer, importer.Import{Decisions: []importer.DecisionRow{
		{
			ID:       "pass-b4",
			Content:  "Release b4",
			About:    "b4",
			Evidence: "probe-b4",
		},
		{ID: "pass-b4", Evidence: "lost-1"},
		{ID: "pass-b4", Evidence: "lost-2"},
	}})
	id := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, drift))

	var asked []string
	for query := (recall.QuestionQuery{ID: id, Answered: new(false), Page: memory.Page{Limit: 1}}); ; {
		page := memorytest.Must(w, w.Recalls.Questions, w.Agent, query)
		asked = append(asked, page.Questions[0].ID)
		w.Judged(
			memorytest.Must(
				w, w.Recalls.Answer, w.Reviewer,
				recall.Answer{ID: id, Question: page.Questions[0].ID, Sound: new(true), Note: "Seen."},
			),
		)
		query.Cursor = page.NextCursor
		if query.Cursor == "" {
			break
		}
	}
	require.ElementsMatch(
		t, []string{"evidence:lab-b3", "missing:lost-1", "missing:lost-2"}, asked, "answering as one pages skips none",
	)
	var answered []string
	for _, q := range memorytest.Must(w, w.Recalls.Questions, w.Agent, recall.QuestionQuery{ID: id}).Questions {
		answered = append(
			answered,
			fmt.Sprintln(q.SubjectID, q.Decisions[0].ID, q.Things[0].ID, q.Answer.Sound, q.Answer.By, q.Answer.Note),
		)
	}
	assert.ElementsMatch(t, []string{
		"lab-b3 pass-b3 b3 true ana@example.com Seen.\n",
		"lost-1 pass-b4 b4 true ana@example.com Seen.\n",
		"lost-2 pass-b4 b4 true ana@example.com Seen.\n",
	}, answered)

	held := memorytest.Must(w, w.Things.List, w.Agent, things.Query{Type: "Batch", Held: new(true)})
	assert.Equal(t, []*memory.Thing{{ID: "b1", Type: "batch", Name: "Brie 1", HeldBy: []string{id}}}, held.Things)
	van := memorytest.Must(w, w.Things.Get, w.Agent, memory.IDQuery{ID: "van"})
	assert.Equal(t, [][]string{{"b1"}, {"cafe", "deli"}}, [][]string{van.From.IDs, van.Into.IDs})

	newer := memorytest.Must(
		w, w.Recalls.Start, w.Reviewer,
		recall.Request{Pack: "food", Reason: "An alert.", Scope: recall.Scope{ThingID: "b5"}},
	)
	first := memorytest.Must(w, w.Recalls.List, w.Agent, memory.Page{Limit: 1})
	second := memorytest.Must(w, w.Recalls.List, w.Agent, memory.Page{Limit: 1, Cursor: first.NextCursor})
	assert.Equal(t, []string{newer.ID, id}, []string{first.Recalls[0].ID, second.Recalls[0].ID})
	assert.Equal(t, memory.Listing{Total: 2}, second.Listing)
}

func TestAnOpenRecallStaysOnTheAgendaHoweverManyFollowIt(t *testing.T) {
	w := memorytest.New(t)
	wanted := w.Dairy()
	older := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, wanted))
	for i := range 200 {
		ended := &recall.Record{
			Workspace: w.Reviewer.WorkspaceID,
			ID:        fmt.Sprint("ended", i),
			State:     recall.Cancelled,
			Opened:    1 << 20,
		}
		require.NoError(t, w.Stores.Ledger.SaveRecall(t.Context(), ended, recall.Documents{}))
	}
	newer := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, wanted))

	agenda := memorytest.Must(w, w.Recalls.OpenBoards, w.Reviewer, struct{}{})
	require.Equal(t, 2, agenda.Total)
	require.Equal(t, []string{newer, older}, []string{agenda.Open[0].ID, agenda.Open[1].ID})
}
