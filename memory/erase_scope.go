package memory

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// PassedOnBy begins the name that a connector gives to whoever first said what someone quotes or forwards.
const PassedOnBy = "Passed on by "

// Doomed is what an erasure is aimed at, including what an earlier one has taken. It is whole once the reading is filled.
type Doomed struct {
	// Versions lose their text, and Successors holds the other versions that replaced one of them.
	Versions, Successors []graph.Seq
	// Everywhere holds the facts whose words go whoever said them, and Wordings their text and quote.
	// Erasing a source has none, since it leaves what others said.
	Everywhere []graph.Seq
	Wordings   []string
	// Speakers and SpeakerIDs name the sources all of whose words go, and Filed the review items that they filed.
	Speakers          []graph.SourceSeq
	SpeakerIDs, Filed []string

	verb    Verb
	subject string
	// One of these four is what was asked for.
	node   graph.Seq
	source graph.SourceSeq
	thing  graph.ThingSeq
	recall string
	// ownerIDs names the sources whose words were asked for. What goes of anyone else's is listed in the preview.
	ownerIDs []string
	// named holds the sources that have a name to lose, and names what the speakers are called.
	named      []graph.SourceSeq
	names      []string
	laterNotes int
}

type dooming func(r *reading, id string) (*Doomed, error)

// doomNode takes every version of an id. A fact's id has one, so with it go the facts in its history that say the same.
func (r *reading) doomNode(id string) (*Doomed, error) {
	node, err := r.find("id", id)
	if err != nil {
		return nil, err
	}
	doomed := &Doomed{verb: VerbErased, subject: r.Ref(node), node: node}
	history := r.History(node)
	if r.Kind(node) != graph.Fact {
		doomed.Versions = history
		r.countLaterNotes(doomed, history)
		return doomed, r.requireNewest(node)
	}
	doomed.ownerIDs = []string{r.sourceID(r.From(node))}
	var content string
	r.withNodeText(node, func(text NodeText) {
		content = text.Content
		if content != "" {
			doomed.Wordings = []string{content, cmp.Or(text.Quote, content)}
		}
	})
	for _, s := range slices.Sorted(slices.Values(history)) {
		replaced := r.Version(s).Supersedes
		r.withNodeText(s, func(text NodeText) {
			if text.Content == content {
				doomed.Versions = append(doomed.Versions, s)
				doomed.Everywhere = doomed.Versions
			} else if slices.Contains(doomed.Versions, replaced) {
				doomed.Successors = append(doomed.Successors, s)
			}
		})
	}
	if r.Erased(node) {
		r.countLaterNotes(doomed, history)
	}
	return doomed, nil
}

// doomSource takes a circle to mean all its members.
func (r *reading) doomSource(id string) (*Doomed, error) {
	source, err := r.findSource("id", id)
	if err != nil {
		return nil, err
	}
	speakers := []graph.SourceSeq{source}
	if circleOf(id) != "" {
		speakers = append(speakers, r.inCircle(id)...)
	}
	return r.doomSpeakers(source, speakers), nil
}

func (r *reading) doomSpeakers(source graph.SourceSeq, speakers []graph.SourceSeq) *Doomed {
	doomed := &Doomed{
		verb: VerbSourceErased, subject: r.sourceID(source), source: source,
		Speakers: speakers, SpeakerIDs: lists.Map(speakers, r.sourceID),
	}
	doomed.ownerIDs = doomed.SpeakerIDs
	for _, speaker := range speakers {
		doomed.Versions = append(doomed.Versions, r.VersionsOf(speaker)...)
	}
	doomed.Versions = sortedSet(doomed.Versions)
	doomed.Successors = r.successorsOf(doomed.Versions)
	r.doomNames(doomed)
	r.countLaterNotes(doomed, doomed.Versions)
	for _, speaker := range speakers {
		for _, m := range r.MarksOnSource(speaker) {
			r.withMarkText(m, func(text MarkText) {
				if text.Note != "" && !slices.Contains(doomed.named, speaker) {
					doomed.laterNotes++
				}
			})
		}
	}
	speaks := among(speakers)
	for m := graph.MarkSeq(1); m <= r.Totals().Marks; m++ {
		mark := r.Mark(m)
		if speaks(mark.By) && mark.Kind.OpensItem() {
			doomed.Filed = append(doomed.Filed, mark.Item)
		}
	}
	return doomed
}

func (r *reading) successorsOf(versions []graph.Seq) []graph.Seq {
	given := among(versions)
	var successors []graph.Seq
	for _, line := range distinct(lists.Map(versions, r.Line)) {
		for _, s := range r.History(line) {
			if !given(s) && given(r.Version(s).Supersedes) {
				successors = append(successors, s)
			}
		}
	}
	return successors
}

func (r *reading) doomNames(doomed *Doomed) {
	var named []graph.SourceSeq
	for _, speaker := range doomed.Speakers {
		id := r.sourceID(speaker)
		// The name of whoever acts is in the chain, and stays.
		if reserved(id) && voiceParts(id) == nil && circleOf(id) == "" {
			continue
		}
		// A circle is called after one of its members.
		named = append(named, speaker)
		named = append(named, r.circlesAround(id)...)
		r.withSourceText(speaker, func(text SourceText) {
			if name := ownName(id, text.Name); name != "" {
				doomed.names = append(doomed.names, name)
			}
		})
	}
	for _, s := range distinct(named) {
		r.withSourceText(s, func(text SourceText) {
			if text.Name != "" {
				doomed.named = append(doomed.named, s)
			}
		})
	}
}

// ownName leaves the place out of the name of a connector's source. It is empty for a team or a circle, which is no one.
func ownName(sourceID, name string) string {
	if !reserved(sourceID) {
		return name
	}
	who, _, isOutsider := strings.Cut(name, outsideMark+nameSeparator)
	if !isOutsider || voiceParts(sourceID) == nil {
		return ""
	}
	return who
}

func (r *reading) doomThing(id string) (*Doomed, error) {
	thing, err := r.findThing("id", id)
	return &Doomed{verb: VerbThingErased, subject: id, thing: thing}, err
}

func (r *reading) doomRecall(id string) (*Doomed, error) {
	if !slices.ContainsFunc(r.recallNotes(), func(mark graph.Mark) bool { return mark.Item == id }) {
		return nil, FieldErrorf(NotFound, "id", "There is no recall %.80q in this workspace. List the recalls to find its id.", id)
	}
	return &Doomed{verb: VerbRecallErased, subject: id, recall: id}, nil
}

// subjectOfDoomed is empty for a thing or a recall, whose texts never change.
func (r *reading) subjectOfDoomed(doomed *Doomed) graph.Subject {
	switch {
	case doomed.source != 0:
		return sourceSubject(doomed.source)
	case doomed.node != 0:
		return r.SubjectOf(doomed.node)
	default:
		return graph.Subject{}
	}
}
