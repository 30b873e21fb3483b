package engine

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// Graph is the graph.View that a View embeds. The alias gives the embedded field a name other than View.
type Graph = graph.View

// View is the workspace at one revision, as one caller sees it. The snapshot has no text, so an answer asks for the
// texts that it needs as it is built. They are fetched together once the snapshot's lock is released.
type View struct {
	*Graph

	engine   *Engine
	Caller   memory.Caller
	position ledger.Position
	beside   *beside
	hash     string
	// Now is the time at which approvals are judged.
	Now time.Time
	// Past is set when the view is not the newest.
	Past  bool
	rules *graph.Firewall
	// exposed is empty in a workspace that has never had a recall.
	exposed Exposure

	// fetched is set in a write that may fetch its texts before it takes the lock.
	fetched *fetchedTexts
	keys    ledger.Keys
	sources []func(memory.SourceText)
	things  []func(memory.ThingText)
	nodes   []func(memory.NodeText)
	marks   []func(memory.MarkText)
}

func (e *Engine) newView(caller memory.Caller, from *snapshot) *View {
	return &View{
		Graph:    from.view,
		engine:   e,
		Caller:   caller,
		position: from.position,
		hash:     from.hash,
		beside:   from.beside,
		Now:      e.Now(),
	}
}

// Rules returns the firewall for the view's revision and time.
func (v *View) Rules() *graph.Firewall {
	if v.rules == nil {
		v.rules = v.Firewall(v.Now.UnixMicro())
	}
	return v.rules
}

// PageURL returns the address of a page of the workspace, such as "/review".
func (v *View) PageURL(page string) string { return v.engine.PageURL(v.Caller, page) }

// WithSourceText asks for a source's text, and passes it to use when the texts are fetched. The other With methods do
// the same for things, nodes and marks.
func (v *View) WithSourceText(s graph.SourceSeq, use func(memory.SourceText)) {
	v.keys.Sources = append(v.keys.Sources, s)
	v.sources = append(v.sources, use)
}

// WithThingText gives the text of a thing's last edit.
func (v *View) WithThingText(s graph.ThingSeq, use func(memory.ThingText)) {
	v.WithThingRecordText(v.ThingAsOf(s, v.Totals().Marks).Seq, use)
}

// WithThingRecordText gives the text of one record, even if an edit has replaced it.
func (v *View) WithThingRecordText(record graph.ThingSeq, use func(memory.ThingText)) {
	v.keys.Things = append(v.keys.Things, record)
	v.things = append(v.things, use)
}

func (v *View) WithNodeText(s graph.Seq, use func(memory.NodeText)) {
	v.keys.Versions = append(v.keys.Versions, s)
	v.nodes = append(v.nodes, use)
}

func (v *View) WithMarkText(m graph.MarkSeq, use func(memory.MarkText)) {
	v.keys.Marks = append(v.keys.Marks, m)
	v.marks = append(v.marks, use)
}

// TextsWanted counts the texts that have been asked for and not yet fetched.
func (v *View) TextsWanted() int {
	return len(v.sources) + len(v.things) + len(v.nodes) + len(v.marks)
}

// FetchTexts fetches the texts noted so far: sources first, then things, then nodes, then marks.
func (v *View) FetchTexts(ctx context.Context) error {
	if v.TextsWanted() == 0 {
		return nil
	}
	v.keys.Budget = v.Caller.TextBudget
	texts, err := v.fetch(ctx)
	if err != nil {
		return err
	}
	for i, use := range v.sources {
		use(texts.Sources[i])
	}
	for i, use := range v.things {
		use(texts.Things[i])
	}
	for i, use := range v.nodes {
		use(texts.Versions[i])
	}
	for i, use := range v.marks {
		use(texts.Marks[i])
	}
	v.keys = ledger.Keys{}
	v.sources = nil
	v.things = nil
	v.nodes = nil
	v.marks = nil
	return nil
}

// finish fetches the texts of an answer, or of the details of a refusal.
func (v *View) finish(ctx context.Context, refusal error) error {
	if isGraphFault(refusal) {
		return refusal
	}
	if err := v.FetchTexts(ctx); err != nil {
		return err
	}
	return refusal
}
