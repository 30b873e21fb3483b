package runs

import (
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/records"
	"stale/memory/runs/index"
	"stale/memory/values"
)

// resultsAtOnce bounds the results that are held while a run is indexed.
const resultsAtOnce = 50

// indexResults adds to the index the texts that it lacks. If nodeText is nil, it stops at the first node from memory.
func (s *state) indexResults(
	ctx context.Context, store Store, run string, nodeText func([]graph.Seq) (map[graph.Seq]memory.NodeText, error),
) error {
	s.indexAtHand()
	for s.indexed < len(s.texts) {
		batch := s.texts[s.indexed:min(len(s.texts), s.indexed+resultsAtOnce)]
		if first := slices.IndexFunc(batch, text.isNode); first >= 0 && nodeText == nil {
			batch = batch[:first]
		}
		if len(batch) == 0 {
			return nil
		}
		loaded, err := loadTexts(ctx, store, run, batch, nodeText)
		if err != nil {
			return err
		}
		for _, l := range loaded {
			// A text that has expired or been erased is not in the index, so the same result again is no repeat of it.
			if l.step.Result == nil {
				s.texts[s.indexed].digest = ""
			}
			s.index.Add(l.Rows, l.sent)
			s.indexed++
		}
	}
	return nil
}

func (s *state) indexAtHand() {
	atHand := s.unindexed
	s.unindexed = nil
	for _, read := range atHand {
		s.index.Add(read.Rows, read.sent)
		s.indexed++
	}
}

// indexSoon indexes a run's newest results while its model reads them, so that neither they nor an action wait for it.
func (s *Service) indexSoon(run string) {
	s.engine.Go(func(context.Context) {
		// If this fails, the run's next action tries again and reports it.
		_ = s.states.use(run, func(known *state) (err error) {
			defer memory.RecoverInto(&err)
			known.indexAtHand()
			return nil
		})
	})
}

func (t text) isNode() bool { return t.node != 0 }

// loadedText is a text as it is stored now. It has no rows if it is outdated, expired or erased.
type loadedText struct {
	observed

	step Step
	// digests and echo are made when they are first needed.
	digests []string
	echo    *values.Echo
}

func loadTexts(
	ctx context.Context, store Store, run string, texts []text,
	nodeText func([]graph.Seq) (map[graph.Seq]memory.NodeText, error),
) (loaded []*loadedText, err error) {
	var numbers []int
	var nodes []graph.Seq
	for _, t := range texts {
		if t.isNode() {
			nodes = append(nodes, t.node)
		} else if !t.outdated {
			numbers = append(numbers, t.step)
		}
	}
	var steps []Step
	var nodeTexts map[graph.Seq]memory.NodeText
	if len(numbers) > 0 {
		steps, err = store.WholeRunSteps(ctx, run, numbers)
	}
	if err == nil && len(nodes) > 0 {
		nodeTexts, err = nodeText(nodes)
	}
	if err != nil {
		return nil, err
	}
	for _, t := range texts {
		l := &loadedText{observed: observed{Result: &records.Result{}}}
		at, found := slices.BinarySearchFunc(steps, t.step, func(step Step, number int) int { return step.Number - number })
		if t.isNode() {
			field := records.Field{Text: strings.Join(strings.Fields(nodeTexts[t.node].Content), " ")}
			l.Rows = []records.Row{{Parent: -1, Fields: []records.Field{field}}}
		} else if found && steps[at].Result != nil {
			l.step = steps[at]
			if l.observed, err = readStep(l.step); err != nil {
				return nil, err
			}
		}
		loaded = append(loaded, l)
	}
	return loaded, nil
}

// finder looks for values in what a run has read, during one write.
type finder struct {
	*state

	tx     *engine.Tx
	store  Store
	run    string
	loaded map[int]*loadedText
	// written holds when each value that has been asked about was written by an action, or the zero time.
	written map[int64]time.Time
}

func (s *Service) newFinder(tx *engine.Tx, run Stored, known *state) (*finder, error) {
	f := &finder{
		state:   known,
		tx:      tx,
		store:   s.store,
		run:     run.ID,
		loaded:  map[int]*loadedText{},
		written: map[int64]time.Time{},
	}
	return f, known.indexResults(tx.Ctx, s.store, run.ID, f.nodeTexts)
}

func (f *finder) nodeTexts(nodes []graph.Seq) (map[graph.Seq]memory.NodeText, error) {
	texts := map[graph.Seq]memory.NodeText{}
	for _, node := range nodes {
		f.tx.WithNodeText(node, func(text memory.NodeText) { texts[node] = text })
	}
	return texts, f.tx.FetchTexts(f.tx.Ctx)
}

// load reads the texts that hold the rows, in one query.
func (f *finder) load(rows ...index.Row) error {
	var numbers []int
	var texts []text
	for _, row := range rows {
		if f.loaded[row.Result] == nil && !slices.Contains(numbers, row.Result) {
			numbers = append(numbers, row.Result)
			texts = append(texts, f.texts[row.Result])
		}
	}
	loaded, err := loadTexts(f.tx.Ctx, f.store, f.run, texts, f.nodeTexts)
	for i, l := range loaded {
		f.loaded[numbers[i]] = l
	}
	return err
}

// isTrusted reports whether the own words of a text are trusted now.
func (f *finder) isTrusted(number int) bool {
	t := f.texts[number]
	if !t.isNode() {
		return !t.failed && !t.outdated && f.tx.Trusted(f.tx.FindSource(t.source))
	}
	// An action holds what a model wrote, and a traced record may hold an echo of it.
	isStatement := f.tx.Kind(t.node) != graph.Action && !f.tx.Traced(t.node)
	return isStatement && f.tx.Status(t.node) == graph.StatusValid && !f.tx.Tainted(t.node)
}

// sighting is a place where a value stands. Its origin is empty if there is none.
type sighting struct {
	row    index.Row
	origin memory.Origin
	source graph.SourceSeq
	// planted says that a trusted tool has the value from a tainted action.
	planted bool
}

const (
	// maxValueLength is the length of the longest value that is looked for. A longer one has no origin.
	maxValueLength = 2 << 10
	// maxTries is how many rows are checked for one value, in each search.
	maxTries = 16
)

// trustedRows returns the rows of trusted texts that may hold a value, newest first.
func (f *finder) trustedRows(value values.Value) []index.Row {
	if len(value.String()) > maxValueLength {
		return nil
	}
	return f.index.Find(index.Query{Value: value, Part: index.ToolsWords, Wanted: f.isTrusted, SkipEchoes: true})
}

// otherRows returns all the rows that may hold a value, newest first.
func (f *finder) otherRows(value values.Value) []index.Row {
	if len(value.String()) > maxValueLength {
		return nil
	}
	counts := func(number int) bool { return !f.texts[number].outdated }
	// An outsider's words go first, since a tool's may only echo them.
	return slices.Concat(
		f.index.Find(index.Query{Value: value, Part: index.OutsidersWords, Wanted: counts}),
		f.index.Find(index.Query{Value: value, Part: index.ToolsWords, Wanted: counts, SkipEchoes: true}))
}

// findTrusted returns the newest of the rows in which a value is trusted.
func (f *finder) findTrusted(value values.Value, rows []index.Row) (sighting, error) {
	best, err := f.findIn(value, rows)
	if best.origin != memory.OriginTrusted {
		return sighting{}, err
	}
	return best, err
}

// findIn returns the first of the rows in which a value is trusted, or else the first in which it stands at all.
func (f *finder) findIn(value values.Value, rows []index.Row) (best sighting, err error) {
	for _, row := range rows[:min(len(rows), maxTries)] {
		// Once it is found, a text that could give no trust is not worth reading.
		if best.origin != "" && !f.isTrusted(row.Result) {
			continue
		}
		if err := f.load(row); err != nil {
			return sighting{}, err
		}
		found, err := f.inFields(value, row, f.ownFields(row))
		if err != nil || found.origin == memory.OriginTrusted {
			return found, err
		}
		if best.origin == "" || found.planted {
			best = found
		}
	}
	return best, nil
}

// ownFields returns the fields of a row whose text is loaded.
func (f *finder) ownFields(row index.Row) []records.Field {
	if rows := f.loaded[row.Result].Rows; row.Row < len(rows) {
		return rows[row.Row].Fields
	}
	return nil
}

// inFields looks for a value in some fields of a row's record.
func (f *finder) inFields(value values.Value, row index.Row, fields []records.Field) (best sighting, err error) {
	for _, field := range fields {
		if !field.Holds(value, true) {
			continue
		}
		found := sighting{row: row, origin: memory.OriginUntrusted, source: f.sourceOf(row, field)}
		isTrusted := f.isTrusted(row.Result) && (!field.Outsider || f.tx.Trusted(found.source))
		if isTrusted && field.Holds(value, false) {
			found.planted, err = f.isPlanted(value, f.loaded[row.Result])
			if err != nil {
				return sighting{}, err
			}
			if !found.planted && !isEcho(value, f.loaded[row.Result]) {
				found.origin = memory.OriginTrusted
				return found, nil
			}
		}
		if best.origin == "" {
			best = found
		}
	}
	return best, nil
}

func (f *finder) sourceOf(row index.Row, field records.Field) graph.SourceSeq {
	if node := f.texts[row.Result].node; node != 0 {
		if from := f.tx.From(node); from != 0 {
			return from
		}
		return f.tx.Owner(node)
	}
	return f.tx.FindSource(f.loaded[row.Result].step.Reading.SourceOf(field.Author))
}
