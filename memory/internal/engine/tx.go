package engine

import (
	"context"
	"errors"
	"strings"
	"sync"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// Tx is the ledger entry that a write is deciding on. It is written only if Record was called. Its View shows the
// workspace as it was before the write.
type Tx struct {
	*View

	// Draft looks records up as they will be after the write, with all that it has added so far.
	Draft *graph.Draft

	// Ctx joins the commit's transaction.
	Ctx      context.Context
	Settings memory.Settings
	Entry    ledger.OpenEntry
	// Next counts the workspace's records, including those that the write has added so far.
	Next graph.Counts

	// ReservedEarlier holds what earlier commands of the same commit have reserved.
	ReservedEarlier map[string]bool
	reserved        []string
	// newItems holds the ids of the items that it has filed, by fingerprint.
	newItems map[string]string
	onCommit []func(context.Context) error
	// readLock is the snapshot's lock, which a preview holds. It is nil in a write.
	readLock sync.Locker
	// mayRelease is what MayRelease said in a preview that is to be committed.
	mayRelease bool

	// command is nil in a preview and in a trial.
	command *command
	// inParts lets the write be split. isPart says that the entry is already one part, and continues that more follow.
	inParts, isPart, continues bool
	// leadingMarks counts the marks that must be in the first part.
	leadingMarks int
}

func newTx(ctx context.Context, v *View, head memory.Head, settings memory.Settings, reserved map[string]bool) *Tx {
	tx := &Tx{View: v, Ctx: ctx, Settings: settings, Next: head.Totals.Counts, ReservedEarlier: reserved}
	tx.Entry.Event = memory.Event{Revision: head.Revision + 1, At: v.Now, Actor: v.Caller.Source, ActorName: v.Caller.Name}
	tx.Draft = v.Draft(&tx.Entry.Records)
	return tx
}

// Record says what the entry is, in the activity log's terms.
func (tx *Tx) Record(verb memory.Verb, subject string, count int, note string) {
	tx.Entry.Verb = verb
	tx.Entry.Subject = subject
	tx.Entry.Count = count
	tx.Entry.Note = note
}

// OnCommit registers work to run in the entry's database transaction, once the entry is decided. In a shared commit,
// the work must not change what another command decides.
func (tx *Tx) OnCommit(do func(context.Context) error) { tx.onCommit = append(tx.onCommit, do) }

// Reserve takes a key that only one command of a shared commit may have. If an earlier command has it, the error is
// ErrReserved, which puts this one off to the next commit.
func (tx *Tx) Reserve(key string) error {
	if tx.ReservedEarlier[key] {
		return ErrReserved
	}
	tx.reserved = append(tx.reserved, key)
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

// EditThing gives a stored thing another type and text. If the thing was removed, this brings it back.
func (tx *Tx) EditThing(s graph.ThingSeq, thingType string, text memory.ThingText) {
	record := tx.AddThing(graph.Thing{ID: tx.ThingID(s), Type: thingType}, text)
	tx.AddMark(graph.Mark{Kind: graph.Edited, Thing: s, Into: record})
}

func (tx *Tx) AddVersion(version graph.Version, text memory.NodeText) graph.Seq {
	tx.Next.Versions++
	version.Seq = tx.Next.Versions
	tx.Entry.Records.Versions = append(tx.Entry.Records.Versions, version)
	tx.Entry.Versions = append(tx.Entry.Versions, text)
	return version.Seq
}

// AddCopy adds a version with the text of an older one, as edit leaves it. The text is set when the texts are
// fetched.
func (tx *Tx) AddCopy(version graph.Version, old graph.Seq, edit func(*memory.NodeText)) graph.Seq {
	at := len(tx.Entry.Versions)
	tx.WithNodeText(old, func(text memory.NodeText) {
		edit(&text)
		tx.Entry.Versions[at] = text
	})
	return tx.AddVersion(version, memory.NodeText{})
}

// AddMark adds a mark made by the caller.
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

// ReserveSelf must be called before Self in a command that shares its commit, so that the source is added only once.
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

// ExposedSource calls the rule of that name.
func (tx *Tx) ExposedSource(text memory.NodeText) (graph.SourceSeq, error) {
	return tx.engine.rules.ExposedSource(tx, text)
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

// decide runs the command, and leaves the entry ready to be sealed.
func (tx *Tx) decide() error {
	if tx.Unfinished().Seq != 0 && !tx.Caller.Urgent {
		return errUnfinished
	}
	if err := tx.dropErasedTexts(); err != nil {
		return err
	}
	err := tx.command.decide(tx)
	if err == nil && !tx.isPart {
		err = tx.beforeCommit()
	}
	if err := tx.finish(tx.Ctx, err); err != nil {
		return err
	}
	if err := tx.requireTexts(); err != nil {
		return err
	}
	if !tx.isPart {
		err = tx.keepClearOfParts()
	}
	if err != nil || tx.Entry.Verb == "" {
		return err
	}
	if tx.inParts {
		tx.split()
	}
	return tx.engine.rules.EachEntry(tx)
}

// TryChange makes a change in a trial transaction that is never written. It returns the states that the affected
// actions would then have, or nil if nothing would change.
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
