package memory

import (
	"context"
	"crypto/rand"
	"strings"

	"stale/memory/graph"
)

// draft is the ledger entry that a write is deciding on. It is written only if record was called.
// Its view shows the workspace as it was before the write.
type draft struct {
	*reading

	// Draft looks records up as they will be after the write, with all that it has added so far.
	Draft *graph.Draft

	// ctx joins the commit's transaction.
	ctx      context.Context
	settings Settings
	entry    contents
	next     graph.Counts

	claimed map[string]bool
	claims  []string
	// filed holds the ids of the items that it has filed, by fingerprint.
	filed     map[string]string
	alongside []func(context.Context) error
}

func newDraft(ctx context.Context, r *reading, head Head, settings Settings, claimed map[string]bool) *draft {
	d := &draft{reading: r, ctx: ctx, settings: settings, next: head.Totals.Counts, claimed: claimed}
	d.entry.Event = Event{Revision: head.Revision + 1, At: r.moment, Actor: r.caller.Source, ActorName: r.caller.Name}
	d.Draft = r.View.Draft(&d.entry.records)
	return d
}

// record says what the entry is, in the activity log's terms.
func (d *draft) record(verb Verb, subject string, count int, note string) {
	d.entry.Verb, d.entry.Subject, d.entry.Count, d.entry.Note = verb, subject, count, note
}

// also runs in the entry's transaction, once it is decided. Only a command that commits alone may use it.
func (d *draft) also(do func(context.Context) error) { d.alongside = append(d.alongside, do) }

// claim is how a command that shares its commit takes something that only one may have.
func (d *draft) claim(thing string) error {
	if d.claimed[thing] {
		return errClaimed
	}
	d.claims = append(d.claims, thing)
	return nil
}

func (d *draft) seal(ctx context.Context, head Head) (Entry, error) {
	for _, do := range d.alongside {
		if err := do(ctx); err != nil {
			return Entry{}, err
		}
	}
	return d.entry.seal(d.caller.WorkspaceID, head)
}

func (d *draft) addSource(source graph.Source, text SourceText) graph.SourceSeq {
	d.next.Sources++
	source.Seq = d.next.Sources
	d.entry.records.Sources, d.entry.sources = append(d.entry.records.Sources, source), append(d.entry.sources, text)
	return source.Seq
}

func (d *draft) addThing(thing graph.Thing, text ThingText) graph.ThingSeq {
	d.next.Things++
	thing.Seq = d.next.Things
	d.entry.records.Things, d.entry.things = append(d.entry.records.Things, thing), append(d.entry.things, text)
	return thing.Seq
}

func (d *draft) addVersion(version graph.Version, text NodeText) graph.Seq {
	d.next.Versions++
	version.Seq = d.next.Versions
	d.entry.records.Versions, d.entry.versions = append(d.entry.records.Versions, version), append(d.entry.versions, text)
	return version.Seq
}

// addCopy adds a version with the text of an older one, as edit leaves it. The text arrives when the draft is filled.
func (d *draft) addCopy(version graph.Version, old graph.Seq, edit func(*NodeText)) graph.Seq {
	at := len(d.entry.versions)
	d.withNodeText(old, func(text NodeText) {
		edit(&text)
		d.entry.versions[at] = text
	})
	return d.addVersion(version, NodeText{})
}

func (d *draft) addMark(mark graph.Mark) {
	d.next.Marks++
	mark.Seq, mark.By = d.next.Marks, d.self()
	d.entry.records.Marks = append(d.entry.records.Marks, mark)
}

// self returns the caller's own source, adding it on their first write.
func (d *draft) self() graph.SourceSeq { return d.enrol(d.caller.Actor) }

// enrol returns an actor's own source, and adds it if there is none.
func (d *draft) enrol(actor Actor) graph.SourceSeq {
	if known := d.Draft.FindSource(actor.Source); known != 0 {
		return known
	}
	kind, _, _ := strings.Cut(actor.Source, ":")
	return d.addSource(graph.Source{ID: actor.Source, Trusted: actor.person || actor.vouches}, SourceText{Name: actor.Name, Type: kind})
}

// claimSelf must precede self in a command that shares its commit.
func (d *draft) claimSelf() error {
	if d.FindSource(d.caller.Source) != 0 {
		return nil
	}
	return d.claim("source " + d.caller.Source)
}

// NewID has 80 random bits after its prefix.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }

// draftedVersion returns a version that the write has added, so that it can still be changed.
func (d *draft) draftedVersion(s graph.Seq) *graph.Version {
	versions := d.entry.records.Versions
	return &versions[s-versions[0].Seq]
}

// draftedText is draftedVersion for the version's text.
func (d *draft) draftedText(s graph.Seq) *NodeText {
	return &d.entry.versions[s-d.entry.records.Versions[0].Seq]
}
