package recall

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// callForPerson leaves a mark that notifications pick up, if there are more questions than before or the notices
// have changed.
func callForPerson(tx *engine.Tx, record *Record, file *policy.File) {
	var edited graph.MarkSeq
	for _, delivery := range file.Deliveries {
		edited = max(edited, lastEdit(tx.View, delivery))
	}
	drafted := memory.Digest(fmt.Sprint(max(record.Reason, edited), file.Deliveries))[:16]
	if len(file.Questions) > record.Summary.Questions || len(file.Deliveries) > 0 && drafted != record.Drafted {
		tx.AddMark(graph.Mark{Kind: graph.Noted, Item: record.ID})
		record.Called = tx.Next.Marks
	}
	record.Drafted = drafted
}

// Notes holds what has been noted in recalls since a bookmark: the marks, and the recalls in which an agent made one.
type Notes struct {
	marks    map[graph.MarkSeq]bool
	byAgents map[string]bool
}

func NotesSince(v *engine.View, revision int64) Notes {
	notes := Notes{map[graph.MarkSeq]bool{}, map[string]bool{}}
	for at := v.Totals().Marks; at > 0 && v.Mark(at).Revision > revision; at-- {
		if m := v.Mark(at); m.Kind == graph.Noted {
			notes.marks[at] = true
			notes.byAgents[m.Item] = notes.byAgents[m.Item] || memory.IsAgentID(v.SourceID(m.By))
		}
	}
	return notes
}

// RecallHeadlines tells which recalls are new, and which have come to wait for a person.
func (s *Service) RecallHeadlines(
	ctx context.Context, caller memory.Caller, notes Notes,
) ([]memory.NewsSection, error) {
	if len(notes.marks) == 0 {
		return nil, nil
	}
	open, err := s.store.ActiveRecalls(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	page := s.engine.PageURL(caller, "/recalls")
	var started, waiting []memory.NewsItem
	for _, record := range open {
		isNew := notes.marks[record.Opened] && record.State.Open()
		calls := notes.marks[record.Called] || notes.byAgents[record.ID]
		if !isNew && !calls {
			continue
		}
		list, err := s.Notices(ctx, caller, NoticeQuery{ID: record.ID, Page: memory.Page{Limit: 1}})
		if err != nil {
			return nil, err
		}
		row := memory.NewsItem{ID: record.ID, Text: list.Recall.Reason, URL: page + "/" + record.ID}
		if isNew {
			started = append(started, row)
		}
		// One that is being judged again may not call a second time.
		row.Why = list.work()
		if calls && (row.Why != "" || list.RecallState == Running) {
			waiting = append(waiting, row)
		}
	}
	asIs := func(row memory.NewsItem) *memory.NewsItem { return &row }
	return []memory.NewsSection{
		memory.NewNewsSection(memory.TopicRecall, page, started, asIs),
		memory.NewNewsSection(memory.TopicRecallWaiting, page, waiting, asIs),
	}, nil
}

// work words what a person has left to do, and is empty if there is nothing.
func (l *NoticeList) work() string {
	var parts []string
	if questions := l.Recall.Questions; questions > 0 && l.RecallState.Open() {
		parts = append(parts, english.Plural(questions, "question", "")+" to answer")
	}
	if drafts := l.Counts[NoticeDraft]; drafts > 0 {
		parts = append(parts, english.Plural(drafts, "notice", "")+" to approve")
	}
	return strings.Join(parts, ", ")
}
