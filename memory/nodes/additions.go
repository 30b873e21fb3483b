package nodes

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
	"stale/memory/trust"
)

// addition is a node that was asked for. It has no text if it was already stored.
type addition struct {
	seq  graph.Seq
	text *memory.NodeText
}

func (a addition) node(v *engine.View) *memory.Node { return v.ShowNodeWith(a.seq, a.text) }

// additions adds nodes to a transaction. Each may depend on those before it.
type additions struct {
	*engine.Tx

	// stored holds the text of each first version whose id the request names again.
	stored map[graph.Seq]memory.NodeText
}

// addNodes adds the nodes to the transaction, in order. With an error, it returns the index of the node that
// it refuses.
func addNodes(tx *engine.Tx, nodes []NewNode) ([]addition, int, error) {
	if err := tx.ReserveSelf(); err != nil {
		return nil, 0, err
	}
	a := additions{Tx: tx, stored: map[graph.Seq]memory.NodeText{}}
	for _, in := range nodes {
		if s := tx.Find(in.ID, 1); s != 0 {
			tx.WithNodeText(s, func(text memory.NodeText) { a.stored[s] = text })
		}
	}
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, 0, err
	}
	added := make([]addition, len(nodes))
	for i, in := range nodes {
		var err error
		added[i], err = a.add(in)
		if err != nil {
			return nil, i, err
		}
	}
	if versions := tx.Entry.Records.Versions; len(versions) > 0 {
		verb := memory.VerbRemembered
		if len(versions) == 1 && versions[0].Kind == graph.Action {
			verb = memory.VerbProposed
		}
		tx.Record(verb, versions[0].ID+"@1", len(versions), "")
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
	text, err := in.NodeText(a.Now)
	if err != nil {
		return addition{}, err
	}
	version := graph.Version{ID: in.ID, Number: 1, Kind: in.Kind, By: []graph.SourceSeq{a.Self()}}
	if version.ID == "" {
		version.ID = memory.NewID(string(in.Kind))
	} else if err := a.Reserve("node " + in.ID); err != nil {
		return addition{}, err
	}
	if in.Kind == graph.Fact {
		version.From, err = trust.Cite(a.Tx, in.SourceID)
	} else {
		version.Parents, err = validParents(a.Tx, in.DependsOn)
	}
	if err == nil {
		version.Relevance, err = relevanceOf(a.View, in.Relevance, in.Kind, version.Parents, a.lookUp)
	}
	if err != nil {
		return addition{}, err
	}
	added := a.AddVersion(version, text)
	setExpiry(a.Tx, added, in.ValidUntil)
	return addition{added, &text}, nil
}

// Check finds all that is wrong with a node, as far as can be told without the graph.
func (in NewNode) Check() error {
	_, err := in.NodeText(time.Time{})
	return memory.Join(in.checkShape(), err)
}

func (in NewNode) checkShape() error {
	isFact := in.Kind == graph.Fact
	switch {
	case isFact && in.SourceID == "":
		return memory.FieldErrorf(
			memory.Invalid, "source_id",
			"A fact needs a source_id: who said it. Register the source with register_source first.",
		).OnForm("Choose who says so.")
	case isFact && len(in.DependsOn) > 0:
		return memory.FieldErrorf(
			memory.Invalid, "depends_on",
			"A fact rests on its source alone. Leave depends_on out, or store this as a belief.",
		)
	case !isFact && len(in.DependsOn) == 0:
		return memory.FieldErrorf(
			memory.Invalid, "depends_on",
			"depends_on is required for anything but a fact. List the ids of what this %s rests on.", in.Kind,
		).OnForm("Tick at least one thing that it rests on.")
	case !isFact && in.SourceID != "":
		return memory.FieldErrorf(
			memory.Invalid, "source_id",
			"Only a fact has a source_id. Store what the source said as a fact, and list that in depends_on.",
		)
	case !isFact && !in.ValidUntil.IsZero():
		return memory.FieldErrorf(
			memory.Invalid, "valid_until", "Only a fact has a valid_until. Give it to a fact that this %s rests on.", in.Kind,
		)
	}
	return memory.Join(memory.CheckID("id", in.ID), checkMoment("valid_until", in.ValidUntil))
}

// NodeText returns the text that the node is stored with.
func (in NewNode) NodeText(arrived time.Time) (memory.NodeText, error) {
	text, err := in.text(in.Content, arrived)
	if err == nil {
		text.Payload, err = payloadFor(in.Kind, in.Payload)
	}
	return text, err
}

func payloadFor(kind graph.Kind, payload jsontext.Value) (string, error) {
	text, err := payloads.Compact(payload)
	if err == nil && text != "" && kind != graph.Action {
		return "", memory.FieldErrorf(memory.Invalid, "payload", "Only an action has a payload. Leave it out of a %s.", kind)
	}
	return text, err
}

// lookUp finds an earlier entry of the request or a stored node. It returns zero if there is neither.
func (a additions) lookUp(ref string) graph.Seq { return a.Draft.Find(memory.SplitRef(ref)) }

// repeat answers a request that names an id already in use.
func (a additions) repeat(in NewNode, first graph.Seq) (addition, error) {
	stored := a.Draft.Version(first)
	storedText := a.stored[first]
	written := memory.TimeOf(stored.At)
	if a.Draft.IsNew(first) {
		storedText = *a.DraftedText(first)
		written = a.Now
	}
	text, err := in.NodeText(written)
	if err != nil {
		return addition{}, err
	}
	if payloads.Equal(text.Payload, storedText.Payload) {
		text.Payload = storedText.Payload
	}
	sameStatement := in.Kind == stored.Kind && text == storedText && in.SourceID == a.Draft.Source(stored.From).ID
	sameLinks := a.sameParents(in.DependsOn, stored.Parents) && a.sameRelevance(in.Relevance, stored.RelevanceOrEmpty())
	if !sameStatement || !sameLinks || !a.hadExpiry(first, in.ValidUntil) {
		return addition{}, memory.FieldErrorf(
			memory.Conflict, "id",
			"The id %s is taken by a node with other fields. "+
				"Choose another id, or change that node with update_fact or resolve.",
			in.ID,
		)
	}
	return addition{seq: a.Draft.Find(in.ID, 0)}, nil
}

// hadExpiry reports whether a fact was ever given this valid_until, since it may have been renewed since.
func (a additions) hadExpiry(fact graph.Seq, until time.Time) bool {
	gives := func(m graph.Mark) bool {
		return m.Kind == graph.Heard && m.Version == fact && m.Until == until.UnixMicro()
	}
	if until.IsZero() || a.Draft.IsNew(fact) {
		return until.IsZero() || slices.ContainsFunc(a.Entry.Records.Marks, gives)
	}
	return slices.ContainsFunc(lists.Map(a.MarksOn(fact), a.Mark), gives)
}

func (a additions) sameRelevance(in Relevance, stored graph.Relevance) bool {
	return MeasureKey(in.Measures) == stored.Measures && a.sameParents(in.Supports, stored.Supports) &&
		slices.Equal(lists.SortedSet(lists.Map(in.About, a.FindThing)), stored.About)
}

// sameParents compares by name, since a bare id may have gained versions since the first request.
func (a additions) sameParents(refs []string, parents []graph.Seq) bool {
	numbers := make(map[string]int32, len(parents))
	for _, parent := range parents {
		version := a.Draft.Version(parent)
		// Stale adds an agent's exposure to what it names.
		if !memory.IsExposureID(version.ID) || slices.Contains(refs, version.ID) {
			numbers[version.ID] = version.Number
		}
	}
	named := map[string]bool{}
	for _, ref := range refs {
		id, number := memory.SplitRef(ref)
		if numbers[id] == 0 || number != 0 && number != numbers[id] {
			return false
		}
		named[id] = true
	}
	return len(named) == len(numbers)
}
