package omissions

import (
	"cmp"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/values"
)

// weight says how a text bears on an identifier that it holds. Of all that hold one, the greatest decides.
type weight int

const (
	irrelevant weight = iota
	// untrustedMessage is a stranger's message, whether or not a fact was kept from it.
	untrustedMessage
	taintedAction
	taintedFact
	// ranClean is an action that ran with no taint, so Stale does not know the value from tainted text alone.
	ranClean
	waiting
	rejected
	// vouched is a clean fact, an action that a person approved, or one whose run read the value from a trusted tool.
	vouched
)

func (w weight) blocks() bool { return w != irrelevant && w != ranClean && w != vouched }

// holder is a node or a mention that holds an identifier.
type holder struct {
	weight  weight
	node    graph.Seq
	mention Mention
}

// finder finds the holders of the identifiers in one write's actions.
type finder struct {
	tx *engine.Tx
	// nodes holds, by term, the versions that may hold an identifier, newest first.
	nodes    map[string][]graph.Seq
	mentions map[int64][]Mention
	texts    map[graph.Seq]memory.NodeText
}

const (
	// maxNodes bounds the versions that one search returns, and maxReads those of each weight whose text is read.
	maxNodes = 1000
	maxReads = 20
)

func termsOf(id values.Identifier) (inWords, inPayload string) {
	return fulltext.IdentifierTerm(fulltext.InWords, id.Token), fulltext.IdentifierTerm(fulltext.InPayload, id.Token)
}

// search finds the versions for some terms, stored or drafted.
func (f *finder) search(terms []string) error {
	terms = lists.SortedSet(terms)
	found, err := f.tx.Holders(f.tx.Ctx, terms, maxNodes)
	if err != nil {
		return err
	}
	for i, term := range terms {
		f.nodes[term] = lists.SortedSet(append(f.nodes[term], found[i]...))
		slices.Reverse(f.nodes[term])
	}
	return nil
}

// addDrafted lets the facts of this write count, as a batch may hold a fact and the action that omits it.
func (f *finder) addDrafted() {
	for i, version := range f.tx.Entry.Records.Versions {
		if version.Kind != graph.Fact || version.Traced {
			continue
		}
		f.texts[version.Seq] = f.tx.Entry.Versions[i]
		for _, term := range fulltext.IdentifierTerms(f.tx.Entry.Versions[i]) {
			f.nodes[term] = append(f.nodes[term], version.Seq)
		}
	}
}

// weigh returns the weight that a version has if it holds the identifier.
func (f *finder) weigh(s graph.Seq) weight {
	tx := f.tx
	if tx.Draft.IsNew(s) {
		return f.weighDrafted(tx.Draft.Version(s))
	}
	switch {
	case tx.Kind(s) == graph.Action:
		return f.weighAction(s)
	case tx.Tainted(s):
		return taintedFact
	case tx.Kind(s) != graph.Fact || memory.IsAgentID(tx.SourceID(tx.From(s))):
		// These are an agent's own words.
		return irrelevant
	case tx.Status(s) == graph.StatusValid:
		return vouched
	default:
		return irrelevant
	}
}

func (f *finder) weighDrafted(fact graph.Version) weight {
	source := f.tx.Draft.Source(fact.From)
	isTrusted := source.Trusted
	if fact.From <= f.tx.Totals().Sources {
		isTrusted = f.tx.Trusted(fact.From)
	}
	switch {
	case !isTrusted || len(fact.Parents) > 0:
		return taintedFact
	case memory.IsAgentID(source.ID):
		return irrelevant
	default:
		return vouched
	}
}

func (f *finder) weighAction(s graph.Seq) weight {
	tx := f.tx
	if tx.LastMark(tx.Newest(s), graph.Rejected).Seq != 0 {
		return rejected
	}
	ran := tx.Execution(s)
	switch {
	case ran.Version == s && tx.LastMark(s, graph.Approved).Seq != 0:
		return vouched
	case tx.Tainted(s):
		return taintedAction
	case ran.Version == s:
		return ranClean
	default:
		return irrelevant
	}
}

// heaviestNode returns the version that weighs most of some that may hold an identifier, and is the newest such.
func (f *finder) heaviestNode(id values.Identifier, versions []graph.Seq) (holder, error) {
	byWeight := map[weight][]graph.Seq{}
	var lastRejected graph.Seq
	for _, s := range versions {
		w := f.weigh(s)
		if w == rejected {
			lastRejected = max(lastRejected, s)
		}
		// An approval does not outweigh the rejection of a later call.
		if w == vouched && s < lastRejected && f.tx.Kind(s) == graph.Action {
			w = ranClean
		}
		if w != irrelevant && len(byWeight[w]) < maxReads {
			byWeight[w] = append(byWeight[w], s)
		}
	}
	for _, w := range slices.Backward(slices.Sorted(maps.Keys(byWeight))) {
		for _, s := range byWeight[w] {
			text, err := f.text(s)
			if err != nil {
				return holder{}, err
			}
			trusted, other := split(text)
			if id.In(trusted) && f.tx.Status(s) == graph.StatusValid {
				return holder{weight: vouched, node: s}, nil
			}
			if id.In(other) {
				return holder{weight: w, node: s}, nil
			}
		}
	}
	return holder{}, nil
}

func (f *finder) text(s graph.Seq) (text memory.NodeText, err error) {
	text, known := f.texts[s]
	if !known {
		text, err = f.tx.Text(s)
		f.texts[s] = text
	}
	return text, err
}

// split returns the values of a node that its run read from trusted tools, and all the rest.
func split(text memory.NodeText) (trusted, other string) {
	if text.Payload == "" {
		return "", fulltext.Words(text)
	}
	arguments := byOrigin(text)
	others := slices.Concat(arguments[memory.OriginUntrusted], arguments[memory.OriginNone])
	return fulltext.Joined(arguments[memory.OriginTrusted]), fulltext.Joined(others)
}

// byOrigin sorts an action's values by where its run saw them. Those of a declared action have no origin.
func byOrigin(action memory.NodeText) map[memory.Origin][]records.Argument {
	origins := map[string]memory.Origin{}
	if traced := action.ReadTrace().Arguments; len(traced) > 0 {
		if call, err := records.CallOf([]byte(action.Payload)); err == nil {
			for i, argument := range lists.First(call.Arguments, len(traced)) {
				origins[argument.Text] = traced[i].Origin
			}
		}
	}
	// A payload has been checked by now, so there is no error to handle.
	sent, _ := records.Sent([]byte(action.Payload))
	sorted := map[memory.Origin][]records.Argument{}
	for _, argument := range sent {
		origin := cmp.Or(origins[argument.Text], memory.OriginNone)
		sorted[origin] = append(sorted[origin], argument)
	}
	return sorted
}

// heaviestMention returns the text outside the graph that weighs most of those that hold an identifier.
func (f *finder) heaviestMention(id values.Identifier) (best holder) {
	for _, mention := range f.mentions[keyOf(f.tx.Caller.WorkspaceID, id.Token)] {
		w := irrelevant
		switch {
		case mention.Status == memory.ItemRejected:
			w = rejected
		case mention.Status == memory.ItemPending:
			w = waiting
		case !f.tx.Trusted(f.tx.FindSource(mention.SourceID)):
			w = untrustedMessage
		}
		if w > best.weight && id.In(mention.Text) {
			best = holder{weight: w, mention: mention}
		}
	}
	return best
}
