package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/lists"
)

// Node is one version of a fact, belief, decision or action.
type Node struct {
	ID           string         `json:"id"`
	Version      int32          `json:"version"`
	Ref          string         `json:"ref"`
	Kind         graph.Kind     `json:"kind"`
	Content      string         `json:"content"`
	Status       graph.Status   `json:"status"`
	Tainted      bool           `json:"tainted"`
	DependsOn    []string       `json:"depends_on"`
	SourceID     string         `json:"source_id"`
	Quote        string         `json:"quote"`
	Author       string         `json:"author"`
	URL          string         `json:"url"`
	ObservedAt   *time.Time     `json:"observed_at"`
	Confidence   *float64       `json:"confidence"`
	Payload      jsontext.Value `json:"payload"`
	Note         string         `json:"note"`
	Basis        string         `json:"basis"`
	SupersededBy string         `json:"superseded_by"`
	ExecutedAt   *time.Time     `json:"executed_at"`

	// Erased says that its text is gone for good. Its content then reads "[erased]".
	Erased bool `json:"erased,omitzero"`

	Supersedes string `json:"supersedes,omitzero"`
	// Correction says that the version this one supersedes was wrong all along.
	Correction bool `json:"correction,omitzero"`
	Endorsed   bool `json:"endorsed,omitzero"`
	// Disputed says that a trusted change to this node or an ancestor waits for review, or that a recall suspects one.
	Disputed bool `json:"disputed,omitzero"`
	// SuspectIn holds the ids of the recalls that have marked this very version.
	SuspectIn []string `json:"suspect_in,omitempty"`
	// Held says that this node or an ancestor is about a thing that a recall holds.
	Held       bool     `json:"held,omitzero"`
	About      []string `json:"about,omitempty"`
	Measures   string   `json:"measures,omitzero"`
	Unverified bool     `json:"unverified,omitzero"`
	// Supports holds those of DependsOn that it does not require, SetAside the supports that a recall
	// took out, and Missing the ids of evidence that it names and that is not there.
	Supports []string `json:"supports,omitempty"`
	SetAside []string `json:"set_aside,omitempty"`
	Missing  []string `json:"missing,omitempty"`
	// Rebased says that a recall wrote this version. It reaffirmed the decision, or else gave back what it had set aside.
	Rebased    bool `json:"-"`
	Reaffirmed bool `json:"-"`
	// By holds the source ids of those who wrote it, the latest last.
	By         []string  `json:"by"`
	CreatedAt  time.Time `json:"created_at"`
	Revision   int64     `json:"revision"`
	Retraction *Act      `json:"retraction,omitzero"`

	// GuardedAt is when an action's call passed the guard.
	GuardedAt *time.Time `json:"guarded_at,omitzero"`
	// Outcome, ExternalRef and Reported are set once whoever claimed an action says how it ended.
	Outcome     Ending `json:"outcome,omitzero"`
	ExternalRef string `json:"external_ref,omitzero"`
	Reported    *Act   `json:"reported,omitzero"`

	// Depth is the distance from the node that why or impact was asked about.
	Depth int32 `json:"depth,omitzero"`
	// Verdict comes with an action that was just proposed or rechecked.
	Verdict *Verdict `json:"verdict,omitzero"`
	// Replayed marks the repeated answer to an execute with the same idempotency key.
	Replayed bool `json:"replayed,omitzero"`

	// Origin and Writer name a fact's source and the latest writer on pages. They cost a
	// lookup, so they are set only when a person is reading.
	Origin *Source `json:"-"`
	Writer *Source `json:"-"`
}

// Act says who did something, when and why.
type Act struct {
	// By is a name, and ByID the id of its source.
	By       string    `json:"by"`
	ByID     string    `json:"by_id"`
	At       time.Time `json:"at"`
	Note     string    `json:"note"`
	Revision int64     `json:"revision"`
}

func (r *reading) node(s graph.Seq) *Node { return r.nodeWith(s, nil) }

// nodeWith spares the lookup of a text that is at hand.
func (r *reading) nodeWith(s graph.Seq, text *NodeText) *Node {
	v := r.Version(s)
	n := &Node{
		ID: v.ID, Version: v.Number, Ref: r.Ref(s), Kind: v.Kind, Status: r.Status(s), Tainted: r.Tainted(s),
		DependsOn: lists.Map(v.Parents, r.Ref), SourceID: r.sourceID(v.From), Basis: r.Basis(r.SubjectOf(s)),
		Correction: v.Correction, Endorsed: r.Endorsed(s), Disputed: r.InDispute(s), SuspectIn: slices.Clone(r.SuspectedBy(s)), Held: r.Held(s),
		By: lists.Map(v.By, r.sourceID), CreatedAt: timeOf(v.At), Revision: v.Revision,
	}
	if b := v.Bearing; b != nil {
		n.About, n.Measures, n.Unverified = lists.Map(b.About, r.thingID), b.Measures, b.Unverified
		n.Supports, n.SetAside, n.Missing = lists.Map(b.Supports, r.Ref), lists.Map(b.SetAside, r.Ref), slices.Concat(b.MissingRequired, b.MissingSupports)
		n.Rebased, n.Reaffirmed = b.Rebased, b.Rebased && len(v.Parents) <= len(r.Parents(v.Supersedes))
	}
	if next := r.SupersededBy(s); next != 0 {
		n.SupersededBy = r.Ref(next)
	}
	if v.Supersedes != 0 {
		n.Supersedes = r.Ref(v.Supersedes)
	}
	if ran := r.Execution(s); ran.Seq != 0 {
		n.ExecutedAt = new(timeOf(ran.At))
		r.addAftermath(n, s)
	}
	if text != nil {
		n.setText(*text)
	} else {
		r.withNodeText(s, n.setText)
	}
	if !r.Current(s) {
		if retraction := r.LastMark(s, graph.Retracted, graph.Rejected); retraction.Seq != 0 {
			n.Retraction = r.act(retraction)
			r.withMarkText(retraction.Seq, func(t MarkText) { n.Note = cmp.Or(t.Note, n.Note) })
		}
	}
	if r.caller.person {
		n.Writer = r.source(v.By[len(v.By)-1])
		if v.From != 0 {
			n.Origin = r.source(v.From)
		}
	}
	return n
}

func (n *Node) setText(text NodeText) {
	if n.Erased = text.Content == ""; n.Erased {
		text.Content = ErasedText
	}
	n.Content, n.Quote, n.Author, n.URL, n.Note = text.Content, text.Quote, text.Author, text.URL, text.Note
	if n.Kind == graph.Fact {
		n.Quote, n.ObservedAt = cmp.Or(text.Quote, text.Content), &n.CreatedAt
	}
	if observed, _, err := calendar.ParsePeriod(text.ObservedAt); err == nil {
		n.ObservedAt = &observed
	}
	if confidence, err := strconv.ParseFloat(text.Confidence, 64); err == nil {
		n.Confidence = &confidence
	}
	if text.Payload != "" {
		n.Payload = jsontext.Value(text.Payload)
	}
}

func (r *reading) act(mark graph.Mark) *Act {
	act := &Act{ByID: r.sourceID(mark.By), At: timeOf(mark.At), Revision: mark.Revision}
	r.withSourceText(mark.By, func(t SourceText) { act.By = t.Name })
	if mark.Seq != 0 {
		r.withMarkText(mark.Seq, func(t MarkText) { act.Note = t.Note })
	}
	return act
}

// splitRef returns a zero number for a bare id, and a negative one for a malformed ref.
func splitRef(ref string) (id string, number int32) {
	id, digits, versioned := strings.Cut(ref, "@")
	if !versioned {
		return id, 0
	}
	parsed, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || digits[0] == '0' {
		return id, -1
	}
	return id, int32(parsed)
}

// find looks up an id or a ref that came in the named field.
func (r *reading) find(field, ref string) (graph.Seq, error) {
	id, number := splitRef(ref)
	if number < 0 {
		return 0, FieldErrorf(Invalid, field, "%.80q is not an id or a ref. A ref is an id, @ and a version, such as quote@2.", ref)
	}
	if s := r.Find(id, number); s != 0 {
		return s, nil
	}
	if newest := r.Find(id, 0); newest != 0 {
		return 0, FieldErrorf(NotFound, field, "There is no %s. The newest version is %s.", ref, r.Ref(newest))
	}
	if r.past {
		return 0, FieldErrorf(NotFound, field, "There was no node %.80q at revision %d. Ask about a later moment.", ref, r.Revision())
	}
	return 0, FieldErrorf(NotFound, field, "There is no node %.80q in this workspace. Search memory for its id, or remember it first.", ref)
}

// findNewest is find for a write, which may not go through a version that has been replaced.
func (r *reading) findNewest(ref string) (graph.Seq, error) {
	s, err := r.find("id", ref)
	if err != nil {
		return 0, err
	}
	return s, r.requireNewest(s)
}

func (r *reading) requireNewest(s graph.Seq) error {
	newest := r.Newest(s)
	if newest == s {
		return nil
	}
	return Errorf(Conflict, "%s has been replaced by %s. Nothing was changed; look at that version and try again.", r.Ref(s), r.Ref(newest)).
		with(Details{Current: r.node(newest), Moved: r.moves(r.MovesSince(r.Version(r.SupersededBy(s)).Revision-1, s))})
}

// text fetches one version's text at once, as only a draft may.
func (d *draft) text(s graph.Seq) (text NodeText, err error) {
	d.withNodeText(s, func(t NodeText) { text = t })
	if err := d.fill(d.ctx); err != nil {
		return text, err
	}
	return text, d.checkCall(s, text)
}

// checkCall holds an action's text to the digests in the snapshot. The ledger's checksum covers neither, since both
// can be erased, and a payload that the graph had lost would be claimed, or rechecked, as no call at all.
func (d *draft) checkCall(s graph.Seq, text NodeText) error {
	if d.Kind(s) != graph.Action || d.Erased(s) {
		return nil
	}
	digests, err := sameness(text)
	if err != nil || digests != d.Version(s).Sameness {
		return fmt.Errorf("%w: the call of %s does not match its digests", ErrGraphDamaged, d.Ref(s))
	}
	return nil
}
