package engine

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// Graph is the topology that a View embeds. The name keeps the two sorts of view apart.
type Graph = graph.View

// View builds an answer from one view. The view has no text: what an answer needs is noted
// as it is built, and fetched in one go once the snapshot's lock is released.
type View struct {
	*Graph

	engine   *Engine
	Caller   memory.Caller
	position ledger.Position
	// Now is the time at which approvals are judged.
	Now time.Time
	// Past is set when the view is not the newest.
	Past  bool
	rules *graph.Firewall
	// exposed is empty in a workspace that has never had a recall.
	exposed Exposure

	keys    ledger.Keys
	sources []func(memory.SourceText)
	things  []func(memory.ThingText)
	nodes   []func(memory.NodeText)
	marks   []func(memory.MarkText)
}

func (e *Engine) newView(caller memory.Caller, from *snapshot) *View {
	return &View{Graph: from.view, engine: e, Caller: caller, position: from.position, Now: e.Now()}
}

func (v *View) Rules() *graph.Firewall {
	if v.rules == nil {
		v.rules = v.Firewall(v.Now.UnixMicro())
	}
	return v.rules
}

func (v *View) WithSourceText(s graph.SourceSeq, use func(memory.SourceText)) {
	v.keys.Sources = append(v.keys.Sources, s)
	v.sources = append(v.sources, use)
}

func (v *View) WithThingText(s graph.ThingSeq, use func(memory.ThingText)) {
	v.keys.Things = append(v.keys.Things, s)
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

// FetchTexts fetches the texts noted so far: sources first, then things, then nodes, then marks.
func (v *View) FetchTexts(ctx context.Context) error {
	if v.TextsWanted() == 0 {
		return nil
	}
	texts, err := v.engine.graphs.Texts(ctx, v.Caller.WorkspaceID, v.position, v.keys)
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

// finish fills in the text of an answer, or of the details of a refusal.
func (v *View) finish(ctx context.Context, refusal error) error {
	if graphFault(refusal) {
		return refusal
	}
	if err := v.FetchTexts(ctx); err != nil {
		return err
	}
	return refusal
}

// Query is an operation that only reads.
func Query[T any](
	ctx context.Context, e *Engine, caller memory.Caller, input any, answer func(*View) (T, error),
) (T, error) {
	if err := memory.Authorize(caller, memory.Viewers, input); err != nil {
		var none T
		return none, err
	}
	return Read(ctx, e, caller, answer)
}

// Read answers from a snapshot that holds every change acknowledged before the request began, and what
// recalls make of those if it gives a verdict.
// answer runs under the snapshot's lock, so it must do no I/O, and it may run more than once.
func Read[T any](ctx context.Context, e *Engine, caller memory.Caller, answer func(*View) (T, error)) (T, error) {
	var result, none T
	var exposed Exposure
	build := func(v *View) (err error) {
		result, err = answer(v)
		exposed = v.exposed
		return err
	}
	if err := e.ReadThen(ctx, caller, build, nil); err != nil {
		return none, err
	}
	early, err := e.rules.Gate(ctx, caller, exposed)
	if early {
		err = e.ReadThen(ctx, caller, build, nil)
	}
	if err != nil {
		return none, err
	}
	return result, nil
}

// ReadThen is read with a second step, which may query the graph but not touch the view.
func (e *Engine) ReadThen(ctx context.Context, caller memory.Caller, locked, unlocked func(*View) error) error {
	head, err := e.head(ctx, caller)
	if err != nil {
		return err
	}
	w := e.workspace(caller.WorkspaceID)
	for attempt := 0; ; attempt++ {
		v, err := e.underLock(ctx, w, caller, head, locked)
		if v == nil {
			return err
		}
		if err == nil && unlocked != nil {
			err = unlocked(v)
		}
		err = v.finish(ctx, err)
		if !graphFault(err) || attempt == 2 {
			return err
		}
		if err := w.inTurn(ctx, func() error { return e.heal(e.life, w, v.position, err) }); err != nil {
			return err
		}
	}
}

// underLock calls use on a snapshot that covers head. The reading is nil if there was none to be had.
func (e *Engine) underLock(
	ctx context.Context, w *workspace, caller memory.Caller, head memory.Head, use func(*View) error,
) (*View, error) {
	w.mu.RLock()
	if !w.covers(head) {
		w.mu.RUnlock()
		err := w.inTurn(ctx, func() error {
			if !w.covers(head) {
				if err := e.sync(e.life, w, ""); err != nil {
					return err
				}
			}
			// Taken before the turn is given up, so that the snapshot cannot be dropped in between.
			w.mu.RLock()
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	defer w.mu.RUnlock()
	v := e.newView(caller, &w.snapshot)
	return v, use(v)
}

// headLifetime keeps a Caller that is held for long, as by a slow upload, from reading the past.
const headLifetime = 250 * time.Millisecond

func (e *Engine) head(ctx context.Context, caller memory.Caller) (memory.Head, error) {
	if caller.Head != nil && !ledger.MayHaveQueried(ctx) && time.Since(caller.Head.AskedAt) < headLifetime {
		return *caller.Head, nil
	}
	return e.ledger.Head(ctx, caller.WorkspaceID)
}

// Revision returns the workspace's newest revision, which changes whenever anything in it does.
func (e *Engine) Revision(ctx context.Context, caller memory.Caller) (int64, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return 0, err
	}
	head, err := e.head(ctx, caller)
	return head.Revision, err
}

// askGraph queries a graph that holds every change acknowledged before the request began.
func (e *Engine) askGraph(ctx context.Context, caller memory.Caller, ask func(at ledger.Position) error) error {
	return e.ReadThen(ctx, caller, func(*View) error { return nil }, func(v *View) error { return ask(v.position) })
}

// atHead returns a context and a caller whose next reads need not ask for the head, which has just been read.
func atHead(ctx context.Context, caller memory.Caller, head memory.Head) (context.Context, memory.Caller) {
	caller.Head = &head
	return ledger.WatchQueries(ctx), caller
}

// PageURL returns the address of a page of the workspace, such as "/review".
func (v *View) PageURL(page string) string { return v.engine.PageURL(v.Caller, page) }

// TextsWanted counts the texts that have been asked for and not yet fetched.
func (v *View) TextsWanted() int {
	return len(v.sources) + len(v.things) + len(v.nodes) + len(v.marks)
}
