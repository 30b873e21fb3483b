package omissions

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/values"
)

// use is an identifier in the payload of a drafted action.
type use struct {
	values.Identifier

	action graph.Seq
	// isTraced says that the action's run saw it in untrusted text, which the action rests on already.
	isTraced bool
}

// CiteOmitted makes each action that an agent writes rest on the texts that it left out.
func (s *Service) CiteOmitted(tx *engine.Tx) error {
	uses := usesIn(tx)
	if len(uses) == 0 {
		return nil
	}
	f := &finder{tx: tx, nodes: map[string][]graph.Seq{}, texts: map[graph.Seq]memory.NodeText{}}
	f.addDrafted()
	uses, err := f.withoutVouched(uses)
	if err == nil && len(uses) > 0 {
		err = s.searchFurther(f, uses)
	}
	if err != nil {
		return err
	}
	var missing []standIn
	for _, used := range uses {
		omitted, err := f.omitted(used)
		if err != nil {
			return err
		}
		if !omitted.weight.blocks() {
			continue
		}
		parents, unwritten := groundsFor(tx, omitted)
		missing = append(missing, unwritten...)
		action := tx.DraftedVersion(used.action)
		action.Parents = lists.Distinct(slices.Concat(action.Parents, parents))
	}
	if len(missing) > 0 {
		return engine.WriteFirst(func(tx *engine.Tx) error { return addStandIns(tx, missing) })
	}
	return nil
}

// usesIn returns the identifiers of the write's actions, apart from those that a run read from trusted tools.
func usesIn(tx *engine.Tx) (uses []use) {
	if tx.Caller.IsPerson() {
		return nil
	}
	for i, version := range tx.Entry.Records.Versions {
		text := tx.Entry.Versions[i]
		hasRun := version.Supersedes != 0 && !tx.Draft.IsNew(version.Supersedes) && tx.HasRun(version.Supersedes)
		if version.Kind != graph.Action || text.Payload == "" || hasRun {
			continue
		}
		arguments := byOrigin(text)
		for _, origin := range []memory.Origin{memory.OriginUntrusted, memory.OriginNone} {
			for _, argument := range arguments[origin] {
				for _, id := range values.Identifiers(argument.Text) {
					uses = append(uses, use{id, version.Seq, origin == memory.OriginUntrusted})
				}
			}
		}
	}
	return lists.Distinct(uses)
}

// withoutVouched drops the identifiers that a clean fact holds. That is the usual case, and takes one search.
func (f *finder) withoutVouched(uses []use) (left []use, err error) {
	wordsTerm := func(used use) string {
		inWords, _ := termsOf(used.Identifier)
		return inWords
	}
	if err := f.search(lists.Map(uses, wordsTerm)); err != nil {
		return nil, err
	}
	for _, used := range uses {
		best, err := f.heaviestNode(used.Identifier, f.nodes[wordsTerm(used)])
		if err != nil {
			return nil, err
		}
		if best.weight != vouched {
			left = append(left, used)
		}
	}
	return left, nil
}

// searchFurther finds the actions, messages and review items that may hold the identifiers.
func (s *Service) searchFurther(f *finder, uses []use) error {
	var terms []string
	var keys []int64
	for _, used := range uses {
		_, inPayload := termsOf(used.Identifier)
		terms = append(terms, inPayload)
		keys = append(keys, keyOf(f.tx.Caller.WorkspaceID, used.Token))
	}
	mentions, err := s.store.Mentions(f.tx.Ctx, f.tx.Caller.WorkspaceID, lists.SortedSet(keys))
	if err != nil {
		return err
	}
	f.mentions = map[int64][]Mention{}
	for _, mention := range mentions {
		f.mentions[mention.Key] = append(f.mentions[mention.Key], mention)
	}
	return f.search(terms)
}

// omitted returns the holder that decides an identifier for an action, unless the action has owned up to it.
func (f *finder) omitted(used use) (holder, error) {
	tx := f.tx
	inWords, inPayload := termsOf(used.Identifier)
	self := tx.Draft.FirstVersion(used.action)
	// A parent must be older than its child, and no action rests on itself.
	versions := slices.DeleteFunc(slices.Concat(f.nodes[inWords], f.nodes[inPayload]), func(s graph.Seq) bool {
		return s > used.action || tx.Draft.FirstVersion(s) == self
	})
	best, err := f.heaviestNode(used.Identifier, versions)
	if mention := f.heaviestMention(used.Identifier); mention.weight > best.weight {
		best = mention
	}
	if err != nil || !best.weight.blocks() {
		return best, err
	}
	isCited := lists.Contains(tx.Draft.Ancestors(used.action))
	if best.weight == rejected && !isCited(best.node) {
		return best, nil
	}
	if used.isTraced {
		return holder{}, nil
	}
	versions = slices.DeleteFunc(versions, func(s graph.Seq) bool {
		return !isCited(s) || !f.weigh(s).blocks()
	})
	cited, err := f.heaviestNode(used.Identifier, versions)
	if cited.weight.blocks() {
		return holder{}, err
	}
	return best, err
}
