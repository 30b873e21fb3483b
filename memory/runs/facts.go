package runs

import (
	"context"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/records"
)

// A record becomes a fact when an action first rests on it, and that fact is replaced when the record changes.

// VerbRecordChanged has the ref of the first new fact as its subject.
const VerbRecordChanged memory.Verb = "fact.reread"

const (
	// maxRecordText bounds a record's fact, and maxFieldText each field in it. The observation has the rest.
	maxRecordText = 8 << 10
	maxFieldText  = 2 << 10
	goneText      = "The record is no longer in the tool's result."
)

// recordText returns the fields of a record that one source wrote. With any others, a trusted fact would hold an
// outsider's words.
func recordText(step Step, fields []records.Field, source string) string {
	var lines []string
	size := 0
	// The innermost fields come last, and must not be the ones that are left out.
	for _, field := range slices.Backward(fields) {
		if size < maxRecordText && step.Reading.SourceOf(field.Author) == source {
			lines = append(lines, memory.Storable(field.Line(), maxFieldText))
			size += len(lines[len(lines)-1])
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// HoldsRecord reports whether a result has a record whose fact, from a source, would have this content.
func HoldsRecord(result Step, source, content string) (bool, error) {
	read, err := readStep(result)
	if err != nil {
		return false, err
	}
	for row := range read.Rows {
		if recordText(result, read.Record(row), source) == content {
			return true, nil
		}
	}
	return false, nil
}

// RecordFacts returns the facts that were written from an observation, oldest first.
func RecordFacts(v *engine.View, observation string) (facts []graph.Seq) {
	for {
		fact := v.Find(memory.RecordID(observation, len(facts)+1), 0)
		if fact == 0 {
			return facts
		}
		facts = append(facts, fact)
	}
}

// nextRecordID numbers an observation's facts without gaps, so that RecordFacts needs no index.
func nextRecordID(tx *engine.Tx, observation string) string {
	written := sort.Search(
		math.MaxInt32,
		func(n int) bool { return tx.Draft.Find(memory.RecordID(observation, n+1), 0) == 0 },
	)
	return memory.RecordID(observation, written+1)
}

func addRecordFact(tx *engine.Tx, step Step, content string, source graph.SourceSeq, replaces graph.Seq) graph.Seq {
	fact := tracedVersion(tx, graph.Fact, nextRecordID(tx, step.ID))
	fact.From = source
	fact.Supersedes = replaces
	return tx.AddVersion(fact, memory.NodeText{
		Content:    content,
		URL:        tx.PageURL("/observations/" + step.ID),
		ObservedAt: step.At.Format(time.RFC3339Nano),
	})
}

// grounds is what an action rests on for its values.
type grounds struct {
	nodeOf map[sighting]graph.Seq
	nodes  []graph.Seq
	// calls holds those whose results have the records.
	calls []int64
}

// addGrounds finds the node of each sighting. It adds a fact for each record that has no current one.
func (f *finder) addGrounds(sightings []sighting) (grounds, error) {
	g := grounds{nodeOf: map[sighting]graph.Seq{}}
	facts, err := f.currentFacts(sightings)
	if err != nil {
		return g, err
	}
	var added []Record
	for _, seen := range sightings {
		node := f.texts[seen.row.Result].node
		if node == 0 {
			key := f.keyOf(seen)
			in := f.loaded[seen.row.Result]
			if facts[key] == 0 {
				content := recordText(in.step, in.Record(seen.row.Row), f.tx.SourceID(seen.source))
				facts[key] = addRecordFact(f.tx, in.step, content, seen.source, 0)
				added = append(added, Record{RecordKey: key, Fact: facts[key], ResultDigest: in.step.Digest})
			}
			node = facts[key]
			g.calls = append(g.calls, in.step.Call)
		} else if f.tx.Kind(node) == graph.Action {
			continue
		}
		g.nodeOf[seen] = node
		g.nodes = append(g.nodes, node)
	}
	g.calls = lists.Without(lists.SortedSet(g.calls), []int64{0})
	if len(added) > 0 {
		f.tx.OnCommit(func(ctx context.Context) error { return f.store.SaveRecords(ctx, f.tx.Caller.WorkspaceID, added) })
	}
	return g, nil
}

func (f *finder) keyOf(seen sighting) RecordKey {
	in := f.loaded[seen.row.Result]
	if in.digests == nil {
		in.digests = in.Digests()
	}
	key := RecordKey{Call: in.step.Call, Digest: in.digests[seen.row.Row], Source: seen.source}
	// A message or an error has no call that could be made again, so it is a call of its own.
	if key.Call == 0 {
		key.Call = memory.Digest64(in.step.ID)
	}
	return key
}

// currentFacts returns the facts that stand for the records of the sightings already.
func (f *finder) currentFacts(sightings []sighting) (map[RecordKey]graph.Seq, error) {
	facts := map[RecordKey]graph.Seq{}
	var keys []RecordKey
	for _, seen := range sightings {
		if !f.texts[seen.row.Result].isNode() {
			keys = append(keys, f.keyOf(seen))
		}
	}
	if len(keys) == 0 {
		return facts, nil
	}
	stored, err := f.store.RunRecords(f.tx.Ctx, f.tx.Caller.WorkspaceID, keys)
	for _, record := range stored {
		// A record that a person retracted stays so for as long as the tool gives it. An erased one is written anew.
		if !f.tx.Erased(record.Fact) {
			facts[record.RecordKey] = record.Fact
		}
	}
	return facts, err
}

// checkRecords compares the records of some calls with their newest results, and replaces the facts of those that
// have changed or gone. Whatever rests on those is then stale.
func (s *Service) checkRecords(ctx context.Context, caller memory.Caller, calls []int64) error {
	return engine.Commit(ctx, s.engine, caller, func(tx *engine.Tx) error {
		results, err := s.store.NewestResults(tx.Ctx, caller.WorkspaceID, calls)
		if err != nil {
			return err
		}
		var writes []func(context.Context) error
		for _, result := range results {
			if !result.OutdatesRecords {
				continue
			}
			write, err := s.checkAgainst(tx, result.Step)
			if err != nil {
				return err
			}
			writes = append(writes, write)
		}
		if added := tx.Entry.Records.Versions; len(added) > 0 {
			tx.Record(VerbRecordChanged, added[0].ID+"@1", len(added), "")
		}
		for _, write := range writes {
			if tx.Entry.Verb != "" {
				tx.OnCommit(write)
			} else if err := write(tx.Ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkAgainst drafts the replacements for one call, and returns the write that notes its records as checked.
func (s *Service) checkAgainst(tx *engine.Tx, newest Step) (func(context.Context) error, error) {
	workspace := tx.Caller.WorkspaceID
	unchecked, err := s.store.UncheckedRecords(tx.Ctx, workspace, newest)
	if err != nil {
		return nil, err
	}
	loaded, err := loadTexts(tx.Ctx, s.store, newest.RunID, []text{{step: newest.Number}}, nil)
	if err != nil {
		return nil, err
	}
	result := loaded[0].Result
	isThere := lists.Contains(result.Digests())
	var kept []Record
	var gone []graph.Seq
	for _, record := range unchecked {
		if isThere(record.Digest) {
			record.ResultDigest = newest.Digest
			kept = append(kept, record)
			continue
		}
		gone = append(gone, record.Fact)
		if tx.Current(record.Fact) {
			tx.WithNodeText(record.Fact, func(old memory.NodeText) {
				addRecordFact(tx, newest, successorText(tx, newest, result, old, record.Source), record.Source, record.Fact)
			})
		}
	}
	write := func(ctx context.Context) error {
		if err := s.store.SaveRecords(ctx, workspace, kept); err != nil {
			return err
		}
		return s.store.DeleteRecords(ctx, workspace, newest.Call, gone)
	}
	return write, tx.FetchTexts(tx.Ctx)
}

// maxComparedRows keeps a large result in which every record has changed from taking quadratic time.
const maxComparedRows = 2000

// successorText returns what a changed record seems to have become, so that a reviewer can see old against new.
func successorText(
	tx *engine.Tx,
	step Step,
	result *records.Result,
	old memory.NodeText,
	source graph.SourceSeq,
) string {
	if len(result.Rows) > maxComparedRows {
		return goneText
	}
	row, found := result.Closest(strings.Split(old.Content, "\n"))
	if !found {
		return goneText
	}
	content := recordText(step, result.Record(row), tx.SourceID(source))
	if content == "" {
		return goneText
	}
	return content
}
