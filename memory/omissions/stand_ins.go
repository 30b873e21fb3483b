package omissions

import (
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/tools"
)

// VerbNoted has the ref of the first fact that stands in for an uncited text as its subject.
const VerbNoted memory.Verb = "fact.noted"

// standIn is a fact that an action rests on in place of a message, a review item or a call that has run.
// It holds none of that text.
type standIn struct {
	id        string
	source    graph.SourceSeq
	text      memory.NodeText
	retracted bool
}

// groundsFor returns what an action must rest on for a text that it left out, and the stand-ins still to be written.
func groundsFor(tx *engine.Tx, omitted holder) (parents []graph.Seq, unwritten []standIn) {
	var stands []standIn
	switch {
	case omitted.node == 0:
		stands = []standIn{standInFor(tx, omitted)}
	case omitted.weight == taintedAction && tx.HasRun(omitted.node):
		// The grounds of a finished call move on. The next call takes its taint, and must not go stale with them.
		stands = lists.MapWith(tx, tx.TaintingSources([]graph.Seq{omitted.node}), standInForCall)
	}
	if len(stands) == 0 {
		return []graph.Seq{omitted.node}, nil
	}
	for _, stand := range stands {
		if written := tx.Find(stand.id, 0); written != 0 {
			parents = append(parents, written)
		} else {
			unwritten = append(unwritten, stand)
		}
	}
	return parents, unwritten
}

func standInForCall(tx *engine.Tx, source graph.SourceSeq) standIn {
	stand := standIn{source: source}
	stand.text.Content = "A value of the call is known only from an earlier call that this source tainted."
	stand.id = memory.UncitedPrefix + memory.Digest(tx.SourceID(source), stand.text.Content)[:24]
	return stand
}

func standInFor(tx *engine.Tx, omitted holder) standIn {
	mention := omitted.mention
	stand := standIn{source: mention.Source, retracted: omitted.weight == rejected}
	stand.text.URL = tx.PageURL("/review/" + mention.ID)
	switch omitted.weight {
	case rejected:
		stand.text.Content = "A value of the call is known only from a change that a person rejected."
	case waiting:
		stand.text.Content = "A value of the call is known only from a change that waits for review."
	default:
		stand.source = tx.FindSource(mention.SourceID)
		stand.text.Content = "A value of the call is known only from an untrusted message."
		stand.text.URL = tx.PageURL("/inbox/" + mention.ID)
	}
	if tx.Trusted(stand.source) {
		stand.source = 0
	}
	stand.id = memory.UncitedPrefix + memory.Digest(mention.ID, stand.text.Content)[:24]
	return stand
}

// unconfirmed is the source of a stand-in whose text has no untrusted source of its own.
var unconfirmed = tools.NewSource(
	"unconfirmed",
	"text",
	memory.SourceText{Name: "Text that nobody has accepted", Type: "review"},
)

func addStandIns(tx *engine.Tx, missing []standIn) error {
	for _, stand := range missing {
		if tx.Draft.Find(stand.id, 0) != 0 {
			continue
		}
		fact := graph.Version{ID: stand.id, Number: 1, Kind: graph.Fact, From: stand.source, Traced: true}
		fact.By = []graph.SourceSeq{tx.Self()}
		if fact.From == 0 {
			fact.From = unconfirmed.Add(tx)
		}
		added := tx.AddVersion(fact, stand.text)
		if stand.retracted {
			tx.AddMark(graph.Mark{Kind: graph.Retracted, Version: added})
		}
	}
	if added := tx.Entry.Records.Versions; len(added) > 0 {
		tx.Record(VerbNoted, added[0].ID+"@1", len(added), "")
	}
	return nil
}
