package dossier

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
	"stale/memory/recall"
	"stale/memory/recall/policy"
)

// Entry is something that was done in a recall.
type Entry struct {
	*memory.Act

	Verb memory.Verb
	// Things holds the ids of what was held or lifted, or of the recipient of a notice.
	Things []string
	// Question and Sound are set for an answer, and Scope for a start or an amendment. The first release kept no
	// amendment's scope, and only the last answer to each question.
	Question *recall.Question
	Sound    bool
	Scope    *Scope
}

// Scope is what was suspect from one entry on.
type Scope struct {
	recall.Scope

	Facts    int
	Sideways bool
	Zone     *time.Location
}

// historyKey is the first note of a recall in one ledger entry.
type historyKey struct {
	mark graph.Mark
	// write is the revision of the entry that has the verb.
	write int64
	verb  memory.Verb
}

func historyOf(r recall.View) []historyKey {
	var keys []historyKey
	var last int64
	for at := r.Record.Opened; at <= r.Totals().Marks; at++ {
		mark := r.Mark(at)
		// A late hold comes in an import's entry, which may have no note of the recall.
		isLateHold := mark.Kind == graph.Held && r.Record.Ended != 0 && at > r.Record.Ended
		if mark.Item == r.Record.ID && mark.Revision != last && (mark.Kind == graph.Noted || isLateHold) {
			keys = append(keys, historyKey{mark: mark, write: r.WriteOf(mark.Revision)})
			last = mark.Revision
		}
	}
	return keys
}

// addVerbs reads from the ledger what each entry did, since the snapshot has only its marks.
func (s *Service) addVerbs(ctx context.Context, caller memory.Caller, history []historyKey) error {
	for chunk := range slices.Chunk(history, memory.MaxLimit) {
		revisions := lists.Map(chunk, func(key historyKey) int64 { return key.write })
		filter := ledger.EventFilter{Revisions: lists.SortedSet(revisions), Limit: len(revisions)}
		events, _, err := s.store.Events(ctx, caller.WorkspaceID, filter)
		if err != nil {
			return err
		}
		verbs := map[int64]memory.Verb{}
		for _, event := range events {
			verbs[event.Revision] = event.Verb
		}
		for i := range chunk {
			chunk[i].verb = verbs[chunk[i].write]
		}
	}
	return nil
}

// History lists all that was done in the recall, oldest first, and counts it. It leaves out the recall's own steps.
func (e *Export) History() (iter.Seq[*Entry], int) {
	isStep := func(key historyKey) bool { return key.verb == recall.VerbDispatched }
	keys := slices.DeleteFunc(slices.Clone(e.history), isStep)
	return inBatches(e, keys, showEntry), len(keys)
}

func showEntry(r recall.View, key historyKey) *Entry {
	entry := &Entry{Act: r.ShowAct(key.mark), Verb: key.verb}
	kind := graph.Held
	if key.verb == recall.VerbLifted {
		kind = graph.Lifted
	}
	entry.Things = lists.Map(r.ThingsNamedAt(key.mark.Revision, kind), r.ThingID)
	detail := detailOf(r.Record, key.mark.Seq)
	if topic, id, isAnswer := strings.Cut(detail.Question, ":"); isAnswer {
		entry.Question = r.ShowQuestion(policy.Question{Topic: policy.Topic(topic), ID: id})
		entry.Sound = detail.Sound
	}
	if scope := detail.Scope; scope != nil {
		entry.Scope = &Scope{Facts: detail.Facts, Sideways: scope.Sideways, Zone: calendar.ZoneOrUTC(scope.Zone)}
		entry.Scope.SourceID = r.SourceID(scope.Source)
		entry.Scope.ThingID = r.ThingID(scope.Thing)
		entry.Scope.From = scope.From
		entry.Scope.To = scope.To
	}
	return entry
}

// detailOf falls back on the answers in force, for a recall that began before details were kept.
func detailOf(record *recall.Record, mark graph.MarkSeq) recall.Detail {
	if detail, kept := record.Details[mark]; kept {
		return detail
	}
	for question, answer := range record.Rulings.Answers {
		if answer.Mark == mark {
			return recall.Detail{Question: question, Sound: answer.Sound}
		}
	}
	return recall.Detail{}
}
