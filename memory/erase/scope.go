package erase

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/trust"
)

// PassedOnBy begins the name that a connector gives to whoever first said what someone quotes or forwards.
const PassedOnBy = "Passed on by " //nolint:gosec // It is no password.

// Scope is what an erasure is aimed at, including what an earlier erasure has removed.
// It is complete only after the view has fetched its texts.
type Scope struct {
	// Versions lose their text, and Successors holds the other versions that replaced one of them.
	Versions, Successors []graph.Seq
	// Everywhere holds the facts whose words are erased whoever said them, and Wordings their text and quote.
	// Both are empty when a source is erased, since that leaves what others said.
	Everywhere []graph.Seq
	Wordings   []string
	// Speakers and SpeakerIDs name the sources that lose all their words. Filed names the review items they filed.
	Speakers          []graph.SourceSeq
	SpeakerIDs, Filed []string

	verb    memory.Verb
	subject string
	// One of these five is what was asked for.
	node        graph.Seq
	source      graph.SourceSeq
	thing       graph.ThingSeq
	recall      string
	observation string
	// exposures holds the nodes which say that an agent read from the speakers. They hold no words, and stay.
	exposures []graph.Seq
	// ownerIDs names the sources whose words were asked for. The preview lists what anyone else would lose.
	ownerIDs []string
	// namedSources holds the sources that still have a name to erase.
	namedSources []graph.SourceSeq
	// speakerNames holds the speakers' own names.
	speakerNames []string
	// laterNotes counts the notes written since an earlier erasure of the same things.
	laterNotes int
}

// scopeFinder returns the scope of erasing whatever has the id.
type scopeFinder func(v *engine.View, id string) (*Scope, error)

// scopeOfNode covers every version of an id. A fact's id has only one version, so the scope also covers the facts in
// its history that say the same.
func scopeOfNode(v *engine.View, id string) (*Scope, error) {
	node, err := v.NodeNamed("id", id)
	if err != nil {
		return nil, err
	}
	if isExposure(v, node) {
		return nil, memory.FieldErrorf(memory.Conflict, "id",
			"%s only stands for a text that an agent was exposed to, and holds none of it. Erase that text, or its source.",
			v.ID(node))
	}
	scope := &Scope{verb: memory.VerbErased, subject: v.Ref(node), node: node}
	history := v.History(node)
	if v.Kind(node) != graph.Fact {
		scope.Versions = history
		countLaterNotes(v, scope, history)
		return scope, v.RequireNewest(node)
	}
	history = v.WithAnnouncements(history)
	scope.ownerIDs = []string{v.SourceID(v.From(node))}
	var content string
	v.WithNodeText(node, func(text memory.NodeText) {
		content = text.Content
		if content != "" {
			scope.Wordings = []string{content, cmp.Or(text.Quote, content)}
		}
	})
	for _, s := range slices.Sorted(slices.Values(history)) {
		replaced := v.Version(s).Supersedes
		v.WithNodeText(s, func(text memory.NodeText) {
			if text.Content == content {
				scope.Versions = append(scope.Versions, s)
				scope.Everywhere = scope.Versions
			} else if slices.Contains(scope.Versions, replaced) {
				scope.Successors = append(scope.Successors, s)
			}
		})
	}
	if v.Erased(node) {
		countLaterNotes(v, scope, history)
	}
	return scope, nil
}

// scopeOfSource covers one source. Erasing a group of sources erases each source in it.
func scopeOfSource(v *engine.View, id string) (*Scope, error) {
	source, err := v.SourceNamed("id", id)
	if err != nil {
		return nil, err
	}
	speakers := []graph.SourceSeq{source}
	if trust.GroupOf(id) != "" {
		speakers = append(speakers, trust.MembersOf(v, id)...)
	}
	return scopeOfSpeakers(v, source, speakers), nil
}

func scopeOfSpeakers(v *engine.View, source graph.SourceSeq, speakers []graph.SourceSeq) *Scope {
	scope := &Scope{
		verb: memory.VerbSourceErased, subject: v.SourceID(source), source: source,
		Speakers: speakers, SpeakerIDs: lists.Map(speakers, v.SourceID),
	}
	scope.ownerIDs = scope.SpeakerIDs
	for _, speaker := range speakers {
		for _, s := range v.VersionsOf(speaker) {
			if isExposure(v, s) {
				scope.exposures = append(scope.exposures, s)
			} else {
				scope.Versions = append(scope.Versions, s)
			}
		}
	}
	scope.Versions = lists.SortedSet(scope.Versions)
	scope.Successors = successorsOf(v, scope.Versions)
	addNames(v, scope)
	countLaterNotes(v, scope, scope.Versions)
	for _, speaker := range speakers {
		for _, m := range v.MarksOnSource(speaker) {
			v.WithMarkText(m, func(text memory.MarkText) {
				if text.Note != "" && !slices.Contains(scope.namedSources, speaker) {
					scope.laterNotes++
				}
			})
		}
	}
	speaks := lists.Contains(speakers)
	for m := graph.MarkSeq(1); m <= v.Totals().Marks; m++ {
		mark := v.Mark(m)
		if speaks(mark.By) && mark.Kind.OpensItem() {
			scope.Filed = append(scope.Filed, mark.Item)
		}
	}
	return scope
}

// successorsOf returns the other versions that replaced one of the given versions.
func successorsOf(v *engine.View, versions []graph.Seq) []graph.Seq {
	given := lists.Contains(versions)
	var successors []graph.Seq
	for _, first := range lists.Distinct(lists.Map(versions, v.FirstVersion)) {
		for _, s := range v.History(first) {
			if !given(s) && given(v.Version(s).Supersedes) {
				successors = append(successors, s)
			}
		}
	}
	return successors
}

// addNames sets the scope's namedSources and speakerNames.
func addNames(v *engine.View, scope *Scope) {
	var named []graph.SourceSeq
	for _, speaker := range scope.Speakers {
		id := v.SourceID(speaker)
		// The name of a person or a key that acts in Stale is part of the hash chain, so it stays.
		if memory.IsReservedID(id) && trust.SpeakerParts(id) == nil && trust.GroupOf(id) == "" {
			continue
		}
		named = append(named, speaker)
		// A group is named after one of its members, so its name is erased too.
		named = append(named, trust.GroupsOf(v, id)...)
		v.WithSourceText(speaker, func(text memory.SourceText) {
			if name := ownName(id, text.Name); name != "" {
				scope.speakerNames = append(scope.speakerNames, name)
			}
		})
	}
	for _, s := range lists.Distinct(named) {
		v.WithSourceText(s, func(text memory.SourceText) {
			if text.Name != "" {
				scope.namedSources = append(scope.namedSources, s)
			}
		})
	}
}

// ownName returns a speaker's name without the place that a connector adds to it.
// It is empty for a team or a group, because neither is a person.
func ownName(sourceID, name string) string {
	if !memory.IsReservedID(sourceID) {
		return name
	}
	who, _, isOutsider := strings.Cut(name, trust.OutsideMark+trust.NameSeparator)
	if !isOutsider || trust.SpeakerParts(sourceID) == nil {
		return ""
	}
	return who
}

func scopeOfThing(v *engine.View, id string) (*Scope, error) {
	thing, err := v.ThingNamed("id", id)
	return &Scope{verb: memory.VerbThingErased, subject: id, thing: thing}, err
}

func scopeOfRecall(v *engine.View, id string) (*Scope, error) {
	if !slices.ContainsFunc(recallNotes(v), func(mark graph.Mark) bool { return mark.Item == id }) {
		const format = "There is no recall %.80q in this workspace. List the recalls to find its id."
		return nil, memory.FieldErrorf(memory.NotFound, "id", format, id)
	}
	return &Scope{verb: memory.VerbRecallErased, subject: id, recall: id}, nil
}

// subjectOf returns what the request's basis is checked against. It is empty for a thing or a recall, whose texts
// never change.
func subjectOf(v *engine.View, scope *Scope) graph.Subject {
	switch {
	case scope.source != 0:
		return engine.SourceSubject(scope.source)
	case scope.node != 0:
		return v.SubjectOf(scope.node)
	default:
		return graph.Subject{}
	}
}
