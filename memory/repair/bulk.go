package repair

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/nodes"
)

// MaxBulk is how many nodes one ledger entry rechecks.
const MaxBulk = 10000

// BulkScope names many stale nodes. Exactly one field is given.
type BulkScope struct {
	// LayerOf is the ref of a cause, and stands for the first layer of its repair.
	LayerOf string `json:"layer_of,omitzero"`
	// Above is a node, and stands for it and all that rests on any version of it.
	Above string `json:"above,omitzero"`
}

// BulkPreview is what rechecking a scope at once would do.
type BulkPreview struct {
	// Anchor is the node that the scope names.
	Anchor *memory.Node
	// Nodes holds the first of Total that would be rechecked as they stand.
	Nodes []*memory.Node
	Total int
	// Left counts those in scope that rest on something retracted, wait for a node outside it, or exceed MaxBulk.
	Left int
	// Changes holds the first of the changes that the nodes would come to rest on.
	Changes      []ParentChange
	ChangesTotal int
	// Adopted counts those written by a quarantined source, whose taint a person's recheck clears.
	Adopted   int
	Predicted PredictedVerdicts
	Basis     string
}

const maxPreviewChanges = 10

var bulkRecheckers = memory.People("recheck many nodes at once")

// PreviewMany shows what RecheckMany would do, and gives the basis that it needs.
func (s *Service) PreviewMany(ctx context.Context, caller memory.Caller, in BulkScope) (*BulkPreview, error) {
	if err := memory.Authorize(caller, bulkRecheckers, in); err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*BulkPreview, error) {
		anchor, scope, err := inScope(v, in)
		if err != nil {
			return nil, err
		}
		steps := v.Recheckable(scope, MaxBulk)
		preview := &BulkPreview{
			Anchor: v.ShowNode(anchor), Total: len(steps), Left: len(scope) - len(steps),
			Predicted: showPredicted(v, v.Rules().AfterRecheck(steps)), Basis: v.Basis(subjectOfSteps(v, steps)),
		}
		covered := map[graph.Seq]bool{}
		for i, step := range steps {
			covered[step.Seq] = true
			if i < memory.DefaultLimit {
				preview.Nodes = append(preview.Nodes, v.ShowNode(step.Seq))
			}
			if slices.ContainsFunc(v.By(step.Seq), v.Quarantined) {
				preview.Adopted++
			}
			for _, parent := range v.Parents(step.Seq) {
				if v.Current(parent) || covered[parent] {
					continue
				}
				covered[parent] = true
				preview.ChangesTotal++
				if preview.ChangesTotal <= maxPreviewChanges {
					preview.Changes = append(preview.Changes, parentChange(v, parent))
				}
			}
		}
		return preview, nil
	})
}

func inScope(v *engine.View, in BulkScope) (anchor graph.Seq, steps []graph.Step, err error) {
	if (in.Above == "") == (in.LayerOf == "") {
		return 0, nil, memory.FieldErrorf(memory.Invalid, "above", "Give either above or layer_of, and not both.")
	}
	if in.Above != "" {
		anchor, err = v.NodeNamed("above", in.Above)
		if err != nil {
			return 0, nil, err
		}
		return anchor, v.StepsAbove(anchor), nil
	}
	if at := groupPosition(v, in.LayerOf); at >= 0 {
		steps = layerOf(v.RepairGroups()[at].Steps, 0)
	}
	anchor, err = v.NodeNamed("layer_of", in.LayerOf)
	return anchor, steps, err
}

type BulkRecheck struct {
	BulkScope

	Reason string `json:"reason" max:"32768"`
	Basis  string `json:"basis"`
}

// Rechecked says how many nodes were rechecked, and in which ledger entry.
type Rechecked struct {
	Count    int
	Revision int64
}

// RecheckMany records, in one entry, a person's word that many stale nodes are still true as
// they stand.
func (s *Service) RecheckMany(ctx context.Context, caller memory.Caller, in BulkRecheck) (Rechecked, error) {
	op := engine.Op{Who: bulkRecheckers, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[Rechecked], error) {
		anchor, scope, err := inScope(tx.View, in.BulkScope)
		if err != nil {
			return nil, err
		}
		steps := tx.Recheckable(scope, MaxBulk)
		if len(steps) == 0 {
			return nil, memory.Errorf(
				memory.Conflict,
				"Nothing above %s can be rechecked now. Someone may have done it already; look at the repair plan.",
				tx.ID(anchor),
			)
		}
		if err := tx.RequireBasis(subjectOfSteps(tx.View, steps), in.Basis); err != nil {
			return nil, err
		}
		texts := make([]memory.NodeText, len(steps))
		for i, step := range steps {
			tx.WithNodeText(step.Seq, func(t memory.NodeText) { texts[i] = t })
		}
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return nil, err
		}
		for i, step := range steps {
			if _, err := nodes.Recheck(tx, step.Seq, texts[i], nodes.Resolution{Note: noteOfEach(in.Reason)}); err != nil {
				return nil, err
			}
		}
		nodes.RecordVersions(tx, memory.VerbRechecked, in.Reason)
		done := Rechecked{Count: len(steps), Revision: tx.Entry.Revision}
		return func(*engine.View) Rechecked { return done }, nil
	})
}

// noteOfEach shortens a reason, so that a long one is not copied into thousands of versions. The ledger entry
// keeps all of it.
func noteOfEach(reason string) string {
	const longest = 500
	if runes := []rune(reason); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return reason
}
