package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/search"
	"stale/memory/trust"
)

// maxJudgedByMeaning is how many facts a server may be remembering at once and still ask the models about them. The
// models manage some tens a second, so a heavier load goes by words alone.
const maxJudgedByMeaning = 2

// errChangesAFact makes a write that shared its commit start again with one of its own.
var errChangesAFact = errors.New("it changes a stored fact")

// Remember stores a fact, a belief or a decision.
func (s *Service) Remember(ctx context.Context, caller memory.Caller, in nodes.Statement) (*memory.Node, error) {
	if in.Kind != graph.Fact {
		return s.nodes.Remember(ctx, caller, in)
	}
	return s.Add(ctx, caller, nodes.NewNode{Statement: in})
}

// Add stores one node of any kind. A fact is first compared with what is known, as an ingested claim is.
func (s *Service) Add(ctx context.Context, caller memory.Caller, in nodes.NewNode) (*memory.Node, error) {
	if isStoredAsGiven(in) {
		return s.nodes.Add(ctx, caller, in)
	}
	r, err := s.beginRestatement(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	s.remembering.Add(1)
	defer s.remembering.Add(-1)
	op := engine.Op{Who: memory.Members, Shared: true}
	decide := func(tx *engine.Tx) (engine.Answer[*memory.Node], error) { return r.decide(tx, op.Shared) }
	node, err := engine.Write(ctx, s.engine, caller, op, decide)
	if errors.Is(err, errChangesAFact) {
		op.Shared = false
		node, err = engine.Write(ctx, s.engine, caller, op, decide)
	}
	if err != nil || r.isRetry || s.remembering.Load() > maxJudgedByMeaning {
		return node, err
	}
	// The fact is stored by now, so a failure here leaves the answer that words gave.
	if closer, err := s.judgeByMeaning(ctx, caller, r); err == nil && closer != nil {
		node.Reconciled = closer
		if len(closer.MayContradict) == 0 {
			node.Reconciled = nil
		}
	}
	return node, nil
}

// Foresee says what Add would make of a fact, and stores nothing. It is nil if the fact bears on no other.
func (s *Service) Foresee(ctx context.Context, caller memory.Caller, in nodes.NewNode) (*Foreseen, error) {
	if isStoredAsGiven(in) {
		return nil, nil
	}
	r, err := s.beginRestatement(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	if err := engine.Commit(ctx, s.engine, caller, r.judge); err != nil {
		return nil, err
	}
	if _, err := s.judgeByMeaning(ctx, caller, r); err != nil || r.relation == claims.Add {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Foreseen, error) {
		return &Foreseen{Relation: r.relation, Facts: lists.Map(r.factSeqs(), v.ShowNode)}, nil
	})
}

// Foreseen is how a fact that is not stored yet relates to some that are.
type Foreseen struct {
	Relation claims.Relation
	Facts    []*memory.Node
}

// Basis changes with the relation and with the facts.
func (f *Foreseen) Basis() string {
	return memory.Digest(
		append(lists.Map(f.Facts, func(fact *memory.Node) string { return fact.ID }), string(f.Relation))...)
}

func isStoredAsGiven(in nodes.NewNode) bool {
	return in.Kind != graph.Fact || in.KeepBoth || len(in.About) > 0 || in.Measures != ""
}

// restatement is one fact on its way into memory, as the only claim of a message that is never stored.
type restatement struct {
	*claimCase

	in     nodes.NewNode
	source graph.SourceSeq
	// isRetry says that its id is stored already.
	isRetry bool
}

func (s *Service) beginRestatement(ctx context.Context, caller memory.Caller, in nodes.NewNode) (*restatement, error) {
	if err := memory.Authorize(caller, memory.Members, in); err != nil {
		return nil, err
	}
	message := &MessageRecord{SourceID: in.SourceID, Sender: SenderOf(caller.Actor), ReceivedAt: s.engine.Now()}
	rec := Begin(message, []claims.Claim{{Content: in.Content, Quote: in.Quote, Confidence: 1}})
	return &restatement{claimCase: rec.left[0], in: in}, s.search.Prepare(ctx, caller)
}

func (r *restatement) factSeqs() []graph.Seq { return seqsOf(lists.First(r.facts, maxConflicts)) }

// lookUp gives a claim its candidates under the workspace's lock, so that none can arrive in between.
func (c *claimCase) lookUp(tx *engine.Tx) error {
	plan := planSearches([]*claimCase{c})
	hits, err := search.HoldingAll(tx, plan.searches, maxHits)
	if err != nil {
		return err
	}
	plan.assignCandidates(tx.View, hits, []*claimCase{c})
	c.Today = tx.Now.In(tx.Settings.Zone())
	return tx.FetchTexts(tx.Ctx)
}

// judgeByWords never lets a claim replace the evidence that recalls rest on.
func (c *claimCase) judgeByWords(tx *engine.Tx) error {
	if err := c.judge(tx.Ctx, claims.Rules{}); err != nil {
		return err
	}
	isEvidence := func(fact *candidate) bool { return tx.Version(fact.seq).Relevance != nil }
	if c.relation == claims.Supersede && slices.ContainsFunc(c.facts, isEvidence) {
		c.relation = claims.Conflict
	}
	return nil
}

func (r *restatement) judge(tx *engine.Tx) (err error) {
	if r.source, err = trust.Cite(tx, r.in.SourceID); err != nil {
		return err
	}
	if err := r.lookUp(tx); err != nil {
		return err
	}
	// The rules see that a fact is only announced if its words say so.
	r.candidates = slices.DeleteFunc(r.candidates, func(fact *candidate) bool {
		isAnnounced := tx.Announcement(fact.seq).Seq != 0
		return isAnnounced && fact.Content != r.Content && nodes.LaterStart(tx, fact.Content).IsZero()
	})
	r.trusted = isTrusted(tx.View, r.reconciliation.Message)
	if err := r.judgeByWords(tx); err != nil || r.relation != claims.Confirm {
		return err
	}
	// What one stranger says does not stand for what another does.
	r.facts = slices.DeleteFunc(
		r.facts,
		func(fact *candidate) bool { return fact.tainted && tx.From(fact.seq) != r.source },
	)
	if len(r.facts) == 0 {
		r.relation = claims.Add
	}
	return nil
}

// judgeByMeaning asks the models about a fact that words neither found a repeat nor a clear change. They can only
// raise or lift a doubt. It returns nil if they were not asked.
func (s *Service) judgeByMeaning(
	ctx context.Context, caller memory.Caller, r *restatement,
) (*memory.Reconciled, error) {
	if s.models == nil || len(r.candidates) == 0 || r.relation != claims.Add && r.relation != claims.Conflict {
		return nil, nil
	}
	byWords := r.judgement
	clear(r.answers)
	if err := r.claimCase.judge(ctx, claims.Rules{Meaning: s.models}); err != nil {
		return nil, err
	}
	if r.relation != claims.Add && r.relation != claims.Conflict {
		r.judgement = byWords
	}
	if r.relation == claims.Add {
		return &memory.Reconciled{}, nil
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*memory.Reconciled, error) {
		return mayContradict(v, r.factSeqs()), nil
	})
}

func (r *restatement) decide(tx *engine.Tx, shared bool) (engine.Answer[*memory.Node], error) {
	stored := tx.Find(r.in.ID, 1)
	r.isRetry = stored != 0
	if r.isRetry {
		return r.retry(tx, stored, shared)
	}
	if err := r.judge(tx); err != nil {
		return nil, err
	}
	if r.missed(sameCommit(tx), claims.Rules{}) {
		return nil, engine.ErrReserved
	}
	switch r.relation {
	case claims.Confirm:
		return r.confirm(tx, shared)
	case claims.Supersede:
		if shared {
			return nil, errChangesAFact
		}
		return r.replace(tx)
	default:
		return r.add(tx, func(v *engine.View) *memory.Reconciled { return mayContradict(v, r.factSeqs()) })
	}
}

// add stores the fact as a node of its own, and answers with what describe says of it.
func (r *restatement) add(
	tx *engine.Tx, describe func(*engine.View) *memory.Reconciled,
) (engine.Answer[*memory.Node], error) {
	fact, show, err := nodes.AddOne(tx, r.in)
	if err != nil {
		return nil, err
	}
	nodes.Announce(tx, fact, nodes.LaterStart(tx, r.Content), "")
	return answerWith(show, describe), noteInCommit(tx, fact)
}

func answerWith(
	show engine.Answer[*memory.Node], describe func(*engine.View) *memory.Reconciled,
) engine.Answer[*memory.Node] {
	return func(v *engine.View) *memory.Node {
		node := show(v)
		node.Reconciled = describe(v)
		return node
	}
}

func showing(fact graph.Seq) engine.Answer[*memory.Node] {
	return func(v *engine.View) *memory.Node { return v.ShowNode(fact) }
}

func saying(result memory.Reconciled) func(*engine.View) *memory.Reconciled {
	return func(*engine.View) *memory.Reconciled { return &result }
}

// retry answers a request whose id is stored already. It too is a repeat, so it renews the fact.
func (r *restatement) retry(tx *engine.Tx, stored graph.Seq, shared bool) (engine.Answer[*memory.Node], error) {
	in := r.in
	if tx.Kind(stored) == graph.Fact && tx.Current(stored) {
		var err error
		if r.source, err = trust.Cite(tx, in.SourceID); err != nil {
			return nil, err
		}
		renewed, _, err := r.hearAgain(tx, stored, shared)
		if err != nil {
			return nil, err
		}
		if renewed {
			in.ValidUntil = time.Time{}
		}
	}
	_, show, err := nodes.AddOne(tx, in)
	return show, err
}

// hearAgain renews a fact if it may, and otherwise says why not, if there was anything to renew.
func (r *restatement) hearAgain(tx *engine.Tx, fact graph.Seq, shared bool) (renewed bool, whyNot string, err error) {
	item := memory.ItemRecord{Fact: fact, Source: r.source}
	item.ValidUntil = r.in.ValidUntil
	if item.Text, err = r.in.NodeText(tx.Now); err != nil {
		return false, "", err
	}
	renewed, against, err := nodes.HearAgain(tx, item)
	switch {
	case renewed && shared:
		return false, "", errChangesAFact
	case renewed:
		tx.Record(nodes.VerbRenewed, tx.Ref(fact), 1, "")
	case len(against) > 0:
		whyNot = nodes.NotRenewed(tx, fact, against)
	}
	return renewed, whyNot, err
}

func (r *restatement) confirm(tx *engine.Tx, shared bool) (engine.Answer[*memory.Node], error) {
	result := memory.Reconciled{Outcome: memory.FactConfirmed}
	var standing graph.Seq
	until := r.in.ValidUntil
	for _, fact := range slices.Backward(r.facts) {
		renewed, whyNot, err := r.hearAgain(tx, fact.seq, shared)
		if err != nil {
			return nil, err
		}
		result.FactIDs = slices.Insert(result.FactIDs, 0, fact.ID)
		result.Message = whyNot
		if renewed || tx.Status(fact.seq) == graph.StatusValid {
			standing = fact.seq
		}
		if renewed {
			until = nodes.RenewedExpiry(tx.View, fact.seq, r.in.ValidUntil)
		}
	}
	if r.in.ID != "" || standing == 0 {
		r.in.ValidUntil = until
		return r.add(tx, saying(result))
	}
	return answerWith(showing(standing), saying(result)), nil
}

// replace changes each fact as update_fact would. Where that must wait, the new fact is also stored beside the old,
// since the caller is about to build on it.
func (r *restatement) replace(tx *engine.Tx) (engine.Answer[*memory.Node], error) {
	update := nodes.Update{
		NewContent: r.in.Content, SourceID: r.in.SourceID, ValidUntil: r.in.ValidUntil, Attribution: r.in.Attribution,
	}
	result := memory.Reconciled{Outcome: memory.FactQueued}
	var written graph.Seq
	for _, fact := range r.facts {
		change, err := nodes.ChangeFact(tx, update, fact.seq)
		if memory.Conflict.Is(err) {
			// It is dated before the fact.
			continue
		}
		if err != nil {
			return nil, err
		}
		result.FactIDs = append(result.FactIDs, fact.ID)
		result.Affected += change.Affected
		if change.Outcome == memory.Queued {
			result.ReviewID = change.ReviewID
			result.Message = "It is stored beside the old fact, which it replaces only if a person agrees at " +
				tx.PageURL("/review/"+change.ReviewID)
		} else if written == 0 {
			written = change.Node
		}
	}
	switch {
	case len(result.FactIDs) == 0:
		return r.add(tx, func(v *engine.View) *memory.Reconciled { return mayContradict(v, r.factSeqs()) })
	case written == 0:
		return r.add(tx, saying(result))
	}
	if r.in.ID != "" {
		tx.DraftedVersion(written).ID = r.in.ID
	}
	result.Outcome = memory.FactReplaced
	tx.Record(memory.VerbReplaced, tx.DraftedVersion(written).ID+"@1", len(tx.Entry.Records.Versions), "")
	return answerWith(showing(written), saying(result)), nil
}

// mayContradict lists facts for the caller to settle. It keeps a tainted one's words from an agent, as a search does.
func mayContradict(v *engine.View, facts []graph.Seq) *memory.Reconciled {
	if len(facts) == 0 {
		return nil
	}
	result := &memory.Reconciled{
		Outcome: memory.FactAdded,
		Message: "It is stored beside facts that it may contradict. " +
			"If one is out of date, replace or retract it with update_fact.",
	}
	for _, fact := range facts {
		rival := &memory.Rival{ID: v.ID(fact), SourceID: v.SourceID(v.From(fact)), Tainted: v.Tainted(fact)}
		if !rival.Tainted || v.Caller.IsPerson() {
			v.Caller.Shown.AddVersion(fact)
			v.WithNodeText(fact, func(text memory.NodeText) { rival.Content = text.Content })
		}
		result.MayContradict = append(result.MayContradict, rival)
	}
	return result
}

// commitFacts holds the facts that the commands of one commit add, since none of them sees what the others do.
type commitFacts struct{ added []arrival }

func reservationOf(id string) string { return "restated " + id }

// sameCommit returns the facts that earlier commands of this commit have added.
func sameCommit(tx *engine.Tx) []arrival {
	facts := engine.Cached[commitFacts](tx)
	facts.added = slices.DeleteFunc(
		facts.added,
		func(fact arrival) bool { return !tx.ReservedEarlier[reservationOf(fact.ID)] },
	)
	return facts.added
}

func noteInCommit(tx *engine.Tx, fact graph.Seq) error {
	id := tx.DraftedVersion(fact).ID
	facts := engine.Cached[commitFacts](tx)
	facts.added = append(facts.added, arrivalOf(id, *tx.DraftedText(fact)))
	return tx.Reserve(reservationOf(id))
}
