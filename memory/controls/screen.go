package controls

import (
	"cmp"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/conditions"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
)

// ScreenNewActions marks each action that the transaction adds with what its tool's controls make of it.
func ScreenNewActions(tx *engine.Tx) error {
	if !tx.HasControls() {
		return nil
	}
	for _, version := range tx.Entry.Records.Versions {
		if version.Kind != graph.Action {
			continue
		}
		// A version that copies an older one has no payload until the texts are fetched.
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return err
		}
		payload := tx.DraftedText(version.Seq).Payload
		controlled := tx.ControlsOfTool(payloads.ToolKey(payloads.ToolOf(payload)))
		if controlled.Seq == 0 {
			continue
		}
		rule, err := ruleOf(tx, controlled)
		if err != nil {
			return err
		}
		if !rule.IsNone() {
			govern(tx, controlled.Seq, version.Seq, rule.test(payload))
		}
	}
	return nil
}

// versionThatCounts returns the version of an action that ran, or else its newest.
func versionThatCounts(v *engine.View, node graph.Seq) graph.Seq {
	return cmp.Or(v.Execution(node).Version, v.Newest(node))
}

func mayStillRun(v *engine.View, action graph.Seq) bool {
	return v.Current(action) && (!v.HasRun(action) || firewall.AwaitsGuard(v, action))
}

func govern(tx *engine.Tx, controlled graph.MarkSeq, action graph.Seq, found findings) {
	addFinding(tx, graph.Governed, action, controlled, 0)
	if found.review != conditions.Unmet {
		addFinding(tx, graph.Flagged, action, controlled, 0)
	}
	if found.unidentified {
		addFinding(tx, graph.Unidentified, action, controlled, 0)
	}
	for _, deed := range found.deeds {
		addFinding(tx, graph.Identified, action, controlled, deed)
	}
}

func addFinding(tx *engine.Tx, kind graph.MarkKind, action graph.Seq, controlled graph.MarkSeq, key int64) {
	tx.AddMark(graph.Mark{Kind: kind, Version: action, StandingFields: graph.StandingFields{Under: controlled, Key: key}})
}

// compiledRules holds the rules of a workspace's tools, by the mark that set each.
type compiledRules struct{ byMark map[graph.Mark]*rule }

// ruleOf compiles the controls of a Controlled mark once in each process. They never change.
func ruleOf(tx *engine.Tx, controlled graph.Mark) (*rule, error) {
	rules := engine.Cached[compiledRules](tx)
	if known := rules.byMark[controlled]; known != nil {
		return known, nil
	}
	var text memory.MarkText
	tx.WithMarkText(controlled.Seq, func(t memory.MarkText) { text = t })
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	terms, err := ledger.ReadControls(text)
	if err != nil {
		return nil, err
	}
	compiled, err := compile(tx.Caller.WorkspaceID, terms.Tool, terms.Controls)
	if err != nil {
		return nil, err
	}
	if rules.byMark == nil {
		rules.byMark = map[graph.Mark]*rule{}
	}
	rules.byMark[controlled] = compiled
	return compiled, nil
}
