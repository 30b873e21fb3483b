package memory

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"stale/memory/graph"
	"stale/memory/recall"
)

// callForPerson leaves a mark for the bulletin when findings have more questions than the last, or other notices.
func (d *draft) callForPerson(record *RecallRecord, file *recall.File) {
	drafted := Digest(fmt.Sprint(record.Reason, file.Deliveries))[:16]
	if len(file.Questions) > record.Summary.Questions || len(file.Deliveries) > 0 && drafted != record.Drafted {
		d.addMark(graph.Mark{Kind: graph.Noted, Item: record.ID})
		record.Called = d.next.Marks
	}
	record.Drafted = drafted
}

// recallNotes holds what has been noted in recalls since a bookmark: the marks, and the recalls in which an agent made one.
type recallNotes struct {
	marks    map[graph.MarkSeq]bool
	byAgents map[string]bool
}

func (r *reading) recallNotesSince(revision int64) recallNotes {
	notes := recallNotes{map[graph.MarkSeq]bool{}, map[string]bool{}}
	for at := r.Totals().Marks; at > 0 && r.Mark(at).Revision > revision; at-- {
		if m := r.Mark(at); m.Kind == graph.Noted {
			notes.marks[at], notes.byAgents[m.Item] = true, notes.byAgents[m.Item] || isAgent(r.sourceID(m.By))
		}
	}
	return notes
}

// recallHeadlines tells which of the open recalls are new, and which have come to wait for a person.
func (s *Service) recallHeadlines(ctx context.Context, caller Caller, notes recallNotes) ([]Headline, error) {
	if len(notes.marks) == 0 {
		return nil, nil
	}
	open, err := s.ledger.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	page := s.PageURL(caller, "/recalls")
	var started, waiting []Notice
	for _, record := range open {
		isNew, calls := notes.marks[record.Opened], notes.marks[record.Called] || notes.byAgents[record.ID]
		if !isNew && !calls {
			continue
		}
		list, err := s.RecallNotices(ctx, caller, NoticeQuery{ID: record.ID, Page: Page{Limit: 1}})
		if err != nil {
			return nil, err
		}
		row := Notice{ID: record.ID, Text: list.Recall.Reason, URL: page + "/" + record.ID}
		if isNew {
			started = append(started, row)
		}
		// One that is being judged again may not call a second time.
		if row.Why = list.work(); calls && (row.Why != "" || list.RecallState == RecallRunning) {
			waiting = append(waiting, row)
		}
	}
	asIs := func(row Notice) *Notice { return &row }
	return []Headline{headline(TopicRecall, page, started, asIs), headline(TopicRecallWaiting, page, waiting, asIs)}, nil
}

// work words what a person has left to do, and is empty if there is nothing.
func (l *NoticeList) work() string {
	var parts []string
	if questions := l.Recall.Questions; questions > 0 {
		parts = append(parts, english.Plural(questions, "question", "")+" to answer")
	}
	if drafts := l.Counts[NoticeDraft]; drafts > 0 {
		parts = append(parts, english.Plural(drafts, "notice", "")+" to approve")
	}
	return strings.Join(parts, ", ")
}
