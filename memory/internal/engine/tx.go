package engine

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// Tx is the ledger entry that a write is deciding on. It is written only if record was called.
// Its view shows the workspace as it was before the write.
type Tx struct {
	*View

	// Draft looks records up as they will be after the write, with all that it has added so far.
	Draft *graph.Draft

	// Ctx joins the commit's transaction.
	Ctx      context.Context
	Settings memory.Settings
	Entry    ledger.OpenEntry
	Next     graph.Counts

	ReservedEarlier map[string]bool
	reserved        []string
	// newItems holds the ids of the items that it has filed, by fingerprint.
	newItems map[string]string
	onCommit []func(context.Context) error
}

func newTx(ctx context.Context, v *View, head memory.Head, settings memory.Settings, claimed map[string]bool) *Tx {
	tx := &Tx{View: v, Ctx: ctx, Settings: settings, Next: head.Totals.Counts, ReservedEarlier: claimed}
	tx.Entry.Event = memory.Event{Revision: head.Revision + 1, At: v.Now, Actor: v.Caller.Source, ActorName: v.Caller.Name}
	tx.Draft = v.Graph.Draft(&tx.Entry.Records)
	return tx
}

// Record says what the entry is, in the activity log's terms.
func (tx *Tx) Record(verb memory.Verb, subject string, count int, note string) {
	tx.Entry.Verb = verb
	tx.Entry.Subject = subject
	tx.Entry.Count = count
	tx.Entry.Note = note
}

// OnCommit runs in the entry's transaction, once it is decided. Only a command that commits alone may use it.
func (tx *Tx) OnCommit(do func(context.Context) error) { tx.onCommit = append(tx.onCommit, do) }

// Reserve is how a command that shares its commit takes something that only one may have.
func (tx *Tx) Reserve(thing string) error {
	if tx.ReservedEarlier[thing] {
		return ErrReserved
	}
	tx.reserved = append(tx.reserved, thing)
	return nil
}

func (tx *Tx) seal(ctx context.Context, head memory.Head) (ledger.Entry, error) {
	for _, do := range tx.onCommit {
		if err := do(ctx); err != nil {
			return ledger.Entry{}, err
		}
	}
	return tx.Entry.Seal(tx.Caller.WorkspaceID, head)
}

func (tx *Tx) AddSource(source graph.Source, text memory.SourceText) graph.SourceSeq {
	tx.Next.Sources++
	source.Seq = tx.Next.Sources
	tx.Entry.Records.Sources = append(tx.Entry.Records.Sources, source)
	tx.Entry.Sources = append(tx.Entry.Sources, text)
	return source.Seq
}

func (tx *Tx) AddThing(thing graph.Thing, text memory.ThingText) graph.ThingSeq {
	tx.Next.Things++
	thing.Seq = tx.Next.Things
	tx.Entry.Records.Things = append(tx.Entry.Records.Things, thing)
	tx.Entry.Things = append(tx.Entry.Things, text)
	return thing.Seq
}

func (tx *Tx) AddVersion(version graph.Version, text memory.NodeText) graph.Seq {
	tx.Next.Versions++
	version.Seq = tx.Next.Versions
	tx.Entry.Records.Versions = append(tx.Entry.Records.Versions, version)
	tx.Entry.Versions = append(tx.Entry.Versions, text)
	return version.Seq
}

// AddCopy adds a version with the text of an older one, as edit leaves it. The text arrives when the draft is filled.
func (tx *Tx) AddCopy(version graph.Version, old graph.Seq, edit func(*memory.NodeText)) graph.Seq {
	at := len(tx.Entry.Versions)
	tx.WithNodeText(old, func(text memory.NodeText) {
		edit(&text)
		tx.Entry.Versions[at] = text
	})
	return tx.AddVersion(version, memory.NodeText{})
}

func (tx *Tx) AddMark(mark graph.Mark) {
	tx.Next.Marks++
	mark.Seq = tx.Next.Marks
	mark.By = tx.Self()
	tx.Entry.Records.Marks = append(tx.Entry.Records.Marks, mark)
}

// Self returns the caller's own source, adding it on their first write.
func (tx *Tx) Self() graph.SourceSeq { return tx.EnsureSource(tx.Caller.Actor) }

// EnsureSource returns an actor's own source, and adds it if there is none.
func (tx *Tx) EnsureSource(actor memory.Actor) graph.SourceSeq {
	if known := tx.Draft.FindSource(actor.Source); known != 0 {
		return known
	}
	kind, _, _ := strings.Cut(actor.Source, ":")
	return tx.AddSource(
		graph.Source{ID: actor.Source, Trusted: actor.IsPerson() || actor.Vouches()},
		memory.SourceText{Name: actor.Name, Type: kind},
	)
}

// ReserveSelf must precede self in a command that shares its commit.
func (tx *Tx) ReserveSelf() error {
	if tx.FindSource(tx.Caller.Source) != 0 {
		return nil
	}
	return tx.Reserve("source " + tx.Caller.Source)
}

// DraftedVersion returns a version that the write has added, so that it can still be changed.
func (tx *Tx) DraftedVersion(s graph.Seq) *graph.Version {
	versions := tx.Entry.Records.Versions
	return &versions[s-versions[0].Seq]
}

// DraftedText is DraftedVersion for the version's text.
func (tx *Tx) DraftedText(s graph.Seq) *memory.NodeText {
	return &tx.Entry.Versions[s-tx.Entry.Records.Versions[0].Seq]
}

// beforeCommit runs the steps that every write ends with.
func (tx *Tx) beforeCommit() error {
	for _, step := range tx.engine.rules.BeforeCommit {
		if err := step(tx); err != nil {
			return err
		}
	}
	return nil
}

// TryChange drafts a change on the side, and returns the states that it would leave the actions in that it touches.
// Nothing of it is written. The states are nil if it changes nothing.
func (tx *Tx) TryChange(change func(trial *Tx) error) (map[graph.Seq]graph.State, error) {
	trial := newTx(tx.Ctx, tx.View, memory.Head{Revision: tx.Revision(), Totals: tx.Totals()}, tx.Settings, nil)
	if err := change(trial); err != nil {
		return nil, err
	}
	if trial.Entry.Verb == "" {
		return nil, nil
	}
	if err := trial.requireApprover(); err != nil {
		return nil, err
	}
	if err := errors.Join(trial.beforeCommit(), trial.Entry.Derive()); err != nil {
		return nil, err
	}
	return tx.Try(trial.Entry.Records, trial.Entry.Revision, tx.Now.UnixMicro()), nil
}

// Cached returns the workspace's one value of type T, in which a feature may keep what it has worked out from
// stored records. Only one write runs at a time, so it needs no lock. It is lost when the graph is rebuilt.
func Cached[T any](tx *Tx) *T {
	w := tx.engine.workspace(tx.Caller.WorkspaceID)
	if w.cacheOf != tx.position.Generation {
		w.cache = map[reflect.Type]any{}
		w.cacheOf = tx.position.Generation
	}
	value, known := w.cache[reflect.TypeFor[T]()].(*T)
	if !known {
		value = new(T)
		w.cache[reflect.TypeFor[T]()] = value
	}
	return value
}
