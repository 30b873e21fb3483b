package memory

import (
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

// additions adds nodes to a transaction. Each may depend on those before it.
type additions struct {
	*draft

	// stored holds the text of each first version whose id the request names again.
	stored map[graph.Seq]NodeText
}

// addNodes returns the index of the node that it refuses, if any.
func (d *draft) addNodes(nodes []NewNode) ([]addition, int, error) {
	if err := d.claimSelf(); err != nil {
		return nil, 0, err
	}
	a := additions{draft: d, stored: map[graph.Seq]NodeText{}}
	for _, in := range nodes {
		if s := d.Find(in.ID, 1); s != 0 {
			d.withNodeText(s, func(text NodeText) { a.stored[s] = text })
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
	if first := a.Draft.Find(in.ID, 1); first != 0 {
		return a.repeat(in, first)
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
		version.Parents, err = a.validParents(in.DependsOn)
	}
	if err == nil {
		version.Bearing, err = a.bearing(in.Relevance, in.Kind, version.Parents, a.lookUp)
	}
	if err != nil {
		return addition{}, err
	}
	return addition{a.addVersion(version, text), &text}, nil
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

// lookUp finds an earlier entry of the request or a stored node. It returns zero if there is neither.
func (a additions) lookUp(ref string) graph.Seq { return a.Draft.Find(splitRef(ref)) }

// repeat answers a request that names an id already in use.
func (a additions) repeat(in NewNode, first graph.Seq) (addition, error) {
	stored := a.Draft.Version(first)
	storedText := a.stored[first]
	written := timeOf(stored.At)
	if a.Draft.IsNew(first) {
		storedText = *a.draftedText(first)
		written = a.moment
	}
	text, err := in.nodeText(written)
	if err != nil {
		return addition{}, err
	}
	if samePayload(text.Payload, storedText.Payload) {
		text.Payload = storedText.Payload
	}
	if in.Kind != stored.Kind || text != storedText || in.SourceID != a.Draft.Source(stored.From).ID ||
		!a.sameParents(in.DependsOn, stored.Parents) || !a.sameRelevance(in.Relevance, stored.Borne()) {
		return addition{}, FieldErrorf(Conflict, "id", "The id %s is taken by a node with other fields. Choose another id, or change that node with update_fact or resolve.", in.ID)
	}
	return addition{seq: a.Draft.Find(in.ID, 0)}, nil
}

func (a additions) sameRelevance(in Relevance, stored graph.Bearing) bool {
	return measure(in.Measures) == stored.Measures && a.sameParents(in.Supports, stored.Supports) &&
		slices.Equal(sortedSet(lists.Map(in.About, a.FindThing)), stored.About)
}

// sameParents compares by name, since a bare id may have gained versions since the first request.
func (a additions) sameParents(refs []string, parents []graph.Seq) bool {
	numbers := make(map[string]int32, len(parents))
	for _, parent := range parents {
		version := a.Draft.Version(parent)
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
