package memory

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
	"stale/memory/lists"
)

// addition is a node that was asked for. It has no text if it was already stored.
type addition struct {
	seq  graph.Seq
	text *NodeText
}

func (a addition) node(r *reading) *Node { return r.nodeWith(a.seq, a.text) }

// firstVersion is what an id was first stored with.
type firstVersion struct {
	graph.Version

	text NodeText
}

// additions adds nodes to a draft, each of which may depend on those before it.
type additions struct {
	*draft

	// taken holds the ids in this request that are already stored or drafted.
	taken map[string]*firstVersion
	first graph.Seq
}

// addNodes returns the index of the node that it refuses, if any.
func (d *draft) addNodes(nodes []NewNode) ([]addition, int, error) {
	if err := d.claimSelf(); err != nil {
		return nil, 0, err
	}
	a := additions{draft: d, taken: make(map[string]*firstVersion, len(nodes)), first: d.next.Versions + 1}
	for _, in := range nodes {
		if s := d.Find(in.ID, 1); s != 0 {
			stored := &firstVersion{Version: d.Version(s)}
			a.taken[in.ID] = stored
			d.withNodeText(s, func(t NodeText) { stored.text = t })
		}
	}
	if err := d.fill(d.ctx); err != nil {
		return nil, 0, err
	}
	added := make([]addition, len(nodes))
	for i, in := range nodes {
		var err error
		if added[i], err = a.add(in); err != nil {
			return nil, i, err
		}
	}
	if versions := d.entry.records.Versions; len(versions) > 0 {
		verb := VerbRemembered
		if len(versions) == 1 && versions[0].Kind == graph.Action {
			verb = VerbProposed
		}
		d.record(verb, versions[0].ID+"@1", len(versions), "")
	}
	return added, 0, nil
}

func (a additions) add(in NewNode) (addition, error) {
	if err := in.checkShape(); err != nil {
		return addition{}, err
	}
	if stored := a.taken[in.ID]; stored != nil {
		return a.repeat(in, stored)
	}
	text, err := in.nodeText(a.moment)
	if err != nil {
		return addition{}, err
	}
	version := graph.Version{ID: in.ID, Number: 1, Kind: in.Kind, By: []graph.SourceSeq{a.self()}}
	if version.ID == "" {
		version.ID = NewID(string(in.Kind))
	} else if err := a.claim("node " + in.ID); err != nil {
		return addition{}, err
	}
	if in.Kind == graph.Fact {
		version.From, err = a.cite(in.SourceID)
	} else {
		version.Parents, err = a.validParents(in.DependsOn, a.drafted)
	}
	if err == nil {
		version.Bearing, err = a.bearing(in.Relevance, in.Kind, version.Parents, a.lookUp)
	}
	if err != nil {
		return addition{}, err
	}
	version.Seq, version.At = a.addVersion(version, text), a.moment.UnixMicro()
	stored := &firstVersion{version, text}
	a.taken[version.ID] = stored
	return addition{version.Seq, &stored.text}, nil
}

// Check finds all that is wrong with a node by itself.
func (in NewNode) Check() error {
	_, err := in.nodeText(time.Time{})
	return Join(in.checkShape(), err)
}

func (in NewNode) checkShape() error {
	isFact := in.Kind == graph.Fact
	switch {
	case isFact && in.SourceID == "":
		return FieldErrorf(Invalid, "source_id", "A fact needs a source_id: who said it. Register the source with register_source first.").
			OnForm("Choose who says so.")
	case isFact && len(in.DependsOn) > 0:
		return FieldErrorf(Invalid, "depends_on", "A fact rests on its source alone. Leave depends_on out, or store this as a belief.")
	case !isFact && len(in.DependsOn) == 0:
		return FieldErrorf(Invalid, "depends_on", "depends_on is required for anything but a fact. List the ids of what this %s rests on.", in.Kind).
			OnForm("Tick at least one thing that it rests on.")
	case !isFact && in.SourceID != "":
		return FieldErrorf(Invalid, "source_id", "Only a fact has a source_id. Store what the source said as a fact, and list that in depends_on.")
	}
	return CheckID("id", in.ID)
}

func (in NewNode) nodeText(arrived time.Time) (NodeText, error) {
	text, err := in.text(in.Content, arrived)
	if err == nil {
		text.Payload, err = payloadFor(in.Kind, in.Payload)
	}
	return text, err
}

func payloadFor(kind graph.Kind, payload jsontext.Value) (string, error) {
	text, err := payloadText(payload)
	if err == nil && text != "" && kind != graph.Action {
		return "", FieldErrorf(Invalid, "payload", "Only an action has a payload. Leave it out of a %s.", kind)
	}
	return text, err
}

// drafted finds an earlier entry of the same request.
func (a additions) drafted(ref string) graph.Seq {
	id, number := splitRef(ref)
	if earlier := a.taken[id]; earlier != nil && earlier.Seq >= a.first && (number == 0 || number == 1) {
		return earlier.Seq
	}
	return 0
}

// lookUp finds an earlier entry or a stored node, and returns zero if there is neither.
func (a additions) lookUp(ref string) graph.Seq { return cmp.Or(a.drafted(ref), a.Find(splitRef(ref))) }

// repeat answers a request that names an id already in use.
func (a additions) repeat(in NewNode, stored *firstVersion) (addition, error) {
	text, err := in.nodeText(timeOf(stored.At))
	if err != nil {
		return addition{}, err
	}
	if samePayload(text.Payload, stored.text.Payload) {
		text.Payload = stored.text.Payload
	}
	if in.Kind != stored.Kind || text != stored.text || in.SourceID != a.draftSourceID(stored.From) ||
		!a.sameParents(in.DependsOn, stored.Parents) || !a.sameRelevance(in.Relevance, stored.Borne()) {
		return addition{}, FieldErrorf(Conflict, "id", "The id %s is taken by a node with other fields. Choose another id, or change that node with update_fact or resolve.", in.ID)
	}
	return addition{seq: cmp.Or(a.Find(in.ID, 0), stored.Seq)}, nil
}

// draftSourceID also knows the caller's own source while it is only drafted.
func (d *draft) draftSourceID(s graph.SourceSeq) string {
	if s > d.Totals().Sources {
		return d.caller.Source
	}
	return d.sourceID(s)
}

func (a additions) sameRelevance(in Relevance, stored graph.Bearing) bool {
	return measure(in.Measures) == stored.Measures && a.sameParents(in.Supports, stored.Supports) &&
		slices.Equal(sortedSet(lists.Map(in.About, a.FindThing)), stored.About)
}

// sameParents compares by name, since a bare id may have gained versions since the first request.
func (a additions) sameParents(refs []string, parents []graph.Seq) bool {
	numbers := make(map[string]int32, len(parents))
	for _, parent := range parents {
		var version graph.Version
		if parent >= a.first {
			version = a.entry.records.Versions[parent-a.first]
		} else {
			version = a.Version(parent)
		}
		numbers[version.ID] = version.Number
	}
	named := map[string]bool{}
	for _, ref := range refs {
		id, number := splitRef(ref)
		if numbers[id] == 0 || number != 0 && number != numbers[id] {
			return false
		}
		named[id] = true
	}
	return len(named) == len(numbers)
}
