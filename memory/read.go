package memory

import (
	"context"
	"time"

	"stale/memory/graph"
)

// reading builds an answer from one view. The view has no text: what an answer needs is noted
// as it is built, and fetched in one go once the snapshot's lock is released.
type reading struct {
	*graph.View

	service  *Service
	caller   Caller
	position Position
	// moment is the time at which approvals are judged.
	moment time.Time
	// past is set when the view is not the newest.
	past  bool
	judge *graph.Firewall
	// exposed is empty in a workspace that has never had a recall.
	exposed exposure

	keys    Keys
	sources []func(SourceText)
	things  []func(ThingText)
	nodes   []func(NodeText)
	marks   []func(MarkText)
}

func (s *Service) newReading(caller Caller, from *snapshot) *reading {
	return &reading{View: from.view, service: s, caller: caller, position: from.position, moment: s.now()}
}

func (r *reading) firewall() *graph.Firewall {
	if r.judge == nil {
		r.judge = r.Firewall(r.moment.UnixMicro())
	}
	return r.judge
}

func (r *reading) withSourceText(s graph.SourceSeq, use func(SourceText)) {
	r.keys.Sources, r.sources = append(r.keys.Sources, s), append(r.sources, use)
}

func (r *reading) withThingText(s graph.ThingSeq, use func(ThingText)) {
	r.keys.Things, r.things = append(r.keys.Things, s), append(r.things, use)
}

func (r *reading) withNodeText(s graph.Seq, use func(NodeText)) {
	r.keys.Versions, r.nodes = append(r.keys.Versions, s), append(r.nodes, use)
}

func (r *reading) withMarkText(m graph.MarkSeq, use func(MarkText)) {
	r.keys.Marks, r.marks = append(r.keys.Marks, m), append(r.marks, use)
}

// fill fetches the texts noted so far: sources first, then things, then nodes, then marks.
func (r *reading) fill(ctx context.Context) error {
	if len(r.sources)+len(r.things)+len(r.nodes)+len(r.marks) == 0 {
		return nil
	}
	texts, err := r.service.graphs.Texts(ctx, r.caller.WorkspaceID, r.position, r.keys)
	if err != nil {
		return err
	}
	for i, use := range r.sources {
		use(texts.Sources[i])
	}
	for i, use := range r.things {
		use(texts.Things[i])
	}
	for i, use := range r.nodes {
		use(texts.Versions[i])
	}
	for i, use := range r.marks {
		use(texts.Marks[i])
	}
	r.keys, r.sources, r.things, r.nodes, r.marks = Keys{}, nil, nil, nil, nil
	return nil
}

// finish fills in the text of an answer, or of the details of a refusal.
func (r *reading) finish(ctx context.Context, refusal error) error {
	if graphFault(refusal) {
		return refusal
	}
	if err := r.fill(ctx); err != nil {
		return err
	}
	return refusal
}

// admit is the first step of every operation.
func admit(caller Caller, who permission, input any) error {
	if err := who.check(caller.Actor); err != nil {
		return err
	}
	return CheckFields(input)
}

// query is an operation that only reads.
func query[T any](ctx context.Context, s *Service, caller Caller, input any, answer func(*reading) (T, error)) (T, error) {
	if err := admit(caller, anyone, input); err != nil {
		var none T
		return none, err
	}
	return read(ctx, s, caller, answer)
}

// read answers from a snapshot that holds every change acknowledged before the request began, and what
// recalls make of those if it gives a verdict.
// answer runs under the snapshot's lock, so it must do no I/O, and it may run more than once.
func read[T any](ctx context.Context, s *Service, caller Caller, answer func(*reading) (T, error)) (T, error) {
	var result, none T
	var exposed exposure
	build := func(r *reading) (err error) {
		result, err = answer(r)
		exposed = r.exposed
		return err
	}
	if err := s.readThen(ctx, caller, build, nil); err != nil {
		return none, err
	}
	early, err := s.awaitRecalls(ctx, caller, exposed)
	if early {
		err = s.readThen(ctx, caller, build, nil)
	}
	if err != nil {
		return none, err
	}
	return result, nil
}

// readThen is read with a second step, which may query the graph but not touch the view.
func (s *Service) readThen(ctx context.Context, caller Caller, locked, unlocked func(*reading) error) error {
	head, err := s.head(ctx, caller)
	if err != nil {
		return err
	}
	w := s.workspace(caller.WorkspaceID)
	for attempt := 0; ; attempt++ {
		r, err := s.underLock(ctx, w, caller, head, locked)
		if r == nil {
			return err
		}
		if err == nil && unlocked != nil {
			err = unlocked(r)
		}
		if err = r.finish(ctx, err); !graphFault(err) || attempt == 2 {
			return err
		}
		if err := w.inTurn(ctx, func() error { return s.heal(s.life, w, r.position, err) }); err != nil {
			return err
		}
	}
}

// underLock calls use on a snapshot that covers head. The reading is nil if there was none to be had.
func (s *Service) underLock(ctx context.Context, w *workspace, caller Caller, head Head, use func(*reading) error) (*reading, error) {
	if w.mu.RLock(); !w.covers(head) {
		w.mu.RUnlock()
		err := w.inTurn(ctx, func() error {
			if !w.covers(head) {
				if err := s.sync(s.life, w, ""); err != nil {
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
	r := s.newReading(caller, &w.snapshot)
	return r, use(r)
}

// headLifetime keeps a Caller that is held for long, as by a slow upload, from reading the past.
const headLifetime = 250 * time.Millisecond

func (s *Service) head(ctx context.Context, caller Caller) (Head, error) {
	if caller.Head != nil && !MayHaveQueried(ctx) && time.Since(caller.Head.AskedAt) < headLifetime {
		return *caller.Head, nil
	}
	return s.ledger.Head(ctx, caller.WorkspaceID)
}

// Revision returns the workspace's newest revision, which changes whenever anything in it does.
func (s *Service) Revision(ctx context.Context, caller Caller) (int64, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return 0, err
	}
	head, err := s.head(ctx, caller)
	return head.Revision, err
}

// askGraph queries a graph that holds every change acknowledged before the request began.
func (s *Service) askGraph(ctx context.Context, caller Caller, ask func(at Position) error) error {
	return s.readThen(ctx, caller, func(*reading) error { return nil }, func(r *reading) error { return ask(r.position) })
}

// atHead returns a context and a caller whose next reads need not ask for the head, which has just been read.
func atHead(ctx context.Context, caller Caller, head Head) (context.Context, Caller) {
	caller.Head = &head
	return WatchQueries(ctx), caller
}
