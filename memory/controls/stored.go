package controls

import (
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// screening holds what a rule makes of stored actions. A payload never changes, so a preview can read them all, and
// leave to the write only those that come later.
type screening struct {
	rule *rule
	// read is true of each version whose payload has been read, and found holds those that call the rule's tool.
	read  []bool
	found map[graph.Seq]findings
	// lastWritten is the time of the last version that read covers. A restored database has another there.
	lastWritten int64
	// screened is the last version up to which found has every action that the rule affects.
	screened graph.Seq
}

// payloadsAtOnce bounds the text that is held while many actions are read.
const payloadsAtOnce = 250

// actions returns, oldest first, the tool's actions among those that matter.
func (s *screening) actions(tx *engine.Tx, matters func(graph.Seq) bool) ([]graph.Seq, error) {
	s.extend(tx.View)
	return s.among(tx, tx.Actions(), matters)
}

// among is actions for some nodes, which it takes by their first versions, oldest first.
func (s *screening) among(tx *engine.Tx, nodes []graph.Seq, matters func(graph.Seq) bool) ([]graph.Seq, error) {
	var actions, unread []graph.Seq
	for _, node := range nodes {
		tx.Yield()
		action := versionThatCounts(tx.View, node)
		if s.isOfAnotherTool(action) || !matters(action) {
			continue
		}
		actions = append(actions, action)
		if !s.read[action] {
			unread = append(unread, action)
		}
	}
	for some := range slices.Chunk(unread, payloadsAtOnce) {
		if err := s.readPayloads(tx, some); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(actions, s.isOfAnotherTool), nil
}

// extend makes room for the view's versions.
func (s *screening) extend(v *engine.View) {
	last := v.Totals().Versions
	known := graph.Seq(len(s.read) - 1)
	if known < 1 || known > last || v.WrittenAt(known) != s.lastWritten {
		s.read = nil
		s.screened = 0
		s.found = map[graph.Seq]findings{}
	}
	s.read = append(s.read, make([]bool, int(last)+1-len(s.read))...)
	if last > 0 {
		s.lastWritten = v.WrittenAt(last)
	}
}

func (s *screening) isOfAnotherTool(action graph.Seq) bool {
	_, found := s.found[action]
	return s.read[action] && !found
}

func (s *screening) readPayloads(tx *engine.Tx, actions []graph.Seq) error {
	texts := make([]memory.NodeText, len(actions))
	for i, action := range actions {
		tx.WithNodeText(action, func(text memory.NodeText) { texts[i] = text })
	}
	if err := tx.Unlocked(func() error { return tx.FetchTexts(tx.Ctx) }); err != nil {
		return err
	}
	for i, action := range actions {
		tx.Yield()
		if err := tx.CheckCall(action, texts[i]); err != nil {
			return err
		}
		s.read[action] = true
		if payloads.ToolOf(texts[i].Payload) == s.rule.tool {
			s.found[action] = s.rule.test(texts[i].Payload)
		}
	}
	return nil
}

// affected returns the tool's open actions, and those that have run if the rule tells deeds apart.
func (s *screening) affected(tx *engine.Tx) ([]graph.Seq, error) {
	s.extend(tx.View)
	isAffected := func(action graph.Seq) bool { return s.rule.affects(tx.View, action) }
	actions, err := s.among(tx, s.mayBeAffected(tx.View), isAffected)
	if err == nil {
		s.screened = tx.Totals().Versions
	}
	return actions, err
}

// mayBeAffected spares a write the pass over all actions that its preview has made. One that the rule did not affect
// then can come to be affected only in a new version.
func (s *screening) mayBeAffected(v *engine.View) []graph.Seq {
	if s.screened == 0 {
		return v.Actions()
	}
	versions := slices.AppendSeq(ledger.Span(s.screened, v.Totals().Versions), maps.Keys(s.found))
	versions = slices.DeleteFunc(versions, func(version graph.Seq) bool { return v.Kind(version) != graph.Action })
	return lists.SortedSet(lists.Map(versions, v.FirstVersion))
}

func (r *rule) affects(v *engine.View, action graph.Seq) bool {
	return mayStillRun(v, action) || v.HasRun(action) && len(r.UniqueBy) > 0
}

// mark puts open actions under new controls, and notes the deeds of those that have run. These come first, so that a
// check between two parts of the write knows what an action would repeat.
func (s *screening) mark(tx *engine.Tx, controlled graph.MarkSeq, actions []graph.Seq) {
	var waiting []graph.Seq
	for _, action := range actions {
		switch {
		case !tx.HasRun(action):
			waiting = append(waiting, action)
		case mayStillRun(tx.View, action):
			govern(tx, controlled, action, s.found[action])
		default:
			noteDeeds(tx, controlled, action, s.found[action].deeds)
		}
	}
	for _, action := range waiting {
		govern(tx, controlled, action, s.found[action])
	}
}

func noteDeeds(tx *engine.Tx, controlled graph.MarkSeq, action graph.Seq, deeds []int64) {
	for _, deed := range deeds {
		if !tx.HasClaimed(action, deed) {
			addFinding(tx, graph.Identified, action, controlled, deed)
		}
	}
}
