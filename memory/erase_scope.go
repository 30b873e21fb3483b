package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Doomed is what an erasure is aimed at, including what an earlier one has taken. It is whole once the reading is filled.
type Doomed struct {
	Versions []graph.Seq
	// Wordings holds a fact's text and quote, by which any other claim of the same words is found.
	Wordings []string
	// Speakers and SpeakerIDs name the sources all of whose words go, and Filed the review items that they filed.
	Speakers          []graph.SourceSeq
	SpeakerIDs, Filed []string

	// One of node and source is what was asked for.
	node   graph.Seq
	source graph.SourceSeq
	// named holds the sources that have a name to lose.
	named []graph.SourceSeq
	notes int
}

// Copies is where Postgres holds a doomed text outside the ledger.
type Copies struct {
	Items []ItemRecord
	// Families names each message that said it, with its revisions and attachments. Messages counts those not yet erased.
	Families []string
	Messages int
	// Heard holds every fact that those messages wrote or confirmed.
	Heard []graph.Seq
}

// Eraser is the part of the record that forgets.
type Eraser interface {
	Copies(ctx context.Context, workspace string, of Doomed) (Copies, error)
	// EraseCopies also drops unsent notifications about the nodes and every waiting upload, and notes the erasure as unfinished.
	EraseCopies(ctx context.Context, workspace string, revision int64, copies Copies, nodes []string) error
	// RewriteTexts stores each entry's Note and Texts, which the chain does not cover.
	RewriteTexts(ctx context.Context, workspace string, entries []Entry) error
	// UnfinishedErasures returns the workspaces whose graphs may still hold erased text.
	UnfinishedErasures(ctx context.Context) ([]string, error)
	FinishErasures(ctx context.Context, workspace string, through int64) error
}

type dooming func(r *reading, id string) (*Doomed, error)

// doomNode takes every version of an id. A fact's id has one, so with it go the facts in its history that say the same.
func (r *reading) doomNode(id string) (*Doomed, error) {
	node, err := r.find("id", id)
	if err != nil {
		return nil, err
	}
	doomed := &Doomed{node: node}
	if r.Kind(node) != graph.Fact {
		doomed.Versions = r.History(node)
		r.countLaterNotes(doomed, doomed.Versions)
		return doomed, r.requireNewest(node)
	}
	var content string
	r.withNodeText(node, func(text NodeText) {
		if content = text.Content; content != "" {
			doomed.Wordings = []string{content, cmp.Or(text.Quote, content)}
		}
	})
	for _, s := range r.History(node) {
		r.withNodeText(s, func(text NodeText) {
			if text.Content == content {
				doomed.Versions = append(doomed.Versions, s)
			}
		})
	}
	if r.Erased(node) {
		r.countLaterNotes(doomed, r.History(node))
	}
	return doomed, nil
}

// doomSource takes a circle to mean all its members.
func (r *reading) doomSource(id string) (*Doomed, error) {
	source, err := r.findSource("id", id)
	if err != nil {
		return nil, err
	}
	doomed := &Doomed{source: source, Speakers: []graph.SourceSeq{source}}
	if circleOf(id) != "" {
		doomed.Speakers = append(doomed.Speakers, r.inCircle(id)...)
	}
	doomed.SpeakerIDs = lists.Map(doomed.Speakers, r.sourceID)
	var named []graph.SourceSeq
	for _, speaker := range doomed.Speakers {
		doomed.Versions = append(doomed.Versions, r.VersionsOf(speaker)...)
		// A circle is called after one of its members. The name of whoever acts is in the chain, and stays.
		if id := r.sourceID(speaker); !reserved(id) || voiceParts(id) != nil || circleOf(id) != "" {
			named = append(append(named, speaker), r.circlesAround(id)...)
		}
	}
	slices.Sort(doomed.Versions)
	doomed.Versions = slices.Compact(doomed.Versions)
	for _, s := range distinct(named) {
		r.withSourceText(s, func(text SourceText) {
			if text.Name != "" {
				doomed.named = append(doomed.named, s)
			}
		})
	}
	r.countLaterNotes(doomed, doomed.Versions)
	for _, speaker := range doomed.Speakers {
		for _, m := range r.MarksOnSource(speaker) {
			r.withMarkText(m, func(text MarkText) {
				if text.Note != "" && !slices.Contains(doomed.named, speaker) {
					doomed.notes++
				}
			})
		}
	}
	speaks := among(doomed.Speakers)
	for m := graph.MarkSeq(1); m <= r.Totals().Marks; m++ {
		if mark := r.Mark(m); speaks(mark.By) && (mark.Kind == graph.Filed || mark.Kind == graph.Disputed) {
			doomed.Filed = append(doomed.Filed, mark.Item)
		}
	}
	return doomed, nil
}

// countLaterNotes counts what has been noted on the versions since they were erased, such as how an action ended.
// The notes of review items are counted with the items.
func (r *reading) countLaterNotes(doomed *Doomed, versions []graph.Seq) {
	for _, s := range versions {
		erasure := r.LastMark(s, graph.Erased)
		if erasure.Seq == 0 {
			continue
		}
		for _, m := range r.MarksOn(s) {
			if mark := r.Mark(m); mark.Version == s && mark.Revision > erasure.Revision && mark.Item == "" {
				r.withMarkText(m, func(text MarkText) {
					if text != (MarkText{}) {
						doomed.notes++
					}
				})
			}
		}
	}
}

func (r *reading) subjectOfDoomed(doomed *Doomed) graph.Subject {
	if doomed.source != 0 {
		return sourceSubject(doomed.source)
	}
	return r.SubjectOf(doomed.node)
}

func (r *reading) unerased(versions []graph.Seq) []graph.Seq {
	return slices.DeleteFunc(slices.Clone(versions), r.Erased)
}

func (r *reading) extent(doomed *Doomed, copies Copies) Extent {
	return Extent{Versions: len(r.unerased(doomed.Versions)), ReviewItems: len(copies.Items), Messages: copies.Messages, Names: len(doomed.named), Notes: doomed.notes}
}

// mayRepeat returns what keeps its text and was made from the doomed versions, in their place, or
// from the same messages. It has one version of each id, oldest first.
func (r *reading) mayRepeat(doomed *Doomed, copies Copies) []graph.Seq {
	near := slices.Concat(r.Progeny(doomed.Versions), copies.Heard)
	for _, line := range distinct(lists.Map(doomed.Versions, r.Line)) {
		near = append(near, r.History(line)...)
	}
	gone, latest := among(doomed.Versions), map[string]graph.Seq{}
	for _, s := range near {
		if !gone(s) && !r.Erased(s) {
			latest[r.ID(s)] = max(latest[r.ID(s)], s)
		}
	}
	return slices.Sorted(maps.Values(latest))
}

// notedAbout returns the revisions whose notes may speak of what is doomed.
func (r *reading) notedAbout(doomed *Doomed, copies Copies) (revisions []int64) {
	gone := among(doomed.Versions)
	for _, s := range doomed.Versions {
		revisions = append(revisions, r.Version(s).Revision)
	}
	for _, line := range distinct(lists.Map(doomed.Versions, r.Line)) {
		for _, m := range r.MarksOn(line) {
			// The note beside a recall's mark is its reason, which its notices repeat.
			if mark := r.Mark(m); gone(mark.Version) && !mark.Kind.OfRecall() {
				revisions = append(revisions, mark.Revision)
			}
		}
	}
	// An item that was decided and reopened has marks that its record no longer names.
	items := among(lists.Map(copies.Items, func(item ItemRecord) string { return item.ID }))
	for m := graph.MarkSeq(1); len(copies.Items) > 0 && m <= r.Totals().Marks; m++ {
		if mark := r.Mark(m); items(mark.Item) {
			revisions = append(revisions, mark.Revision)
		}
	}
	for _, speaker := range doomed.Speakers {
		revisions = append(revisions, lists.Map(r.MarksOnSource(speaker), func(m graph.MarkSeq) int64 { return r.Mark(m).Revision })...)
	}
	return revisions
}
