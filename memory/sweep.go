package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
)

// MaxSweep is how many nodes one ledger entry rechecks.
const MaxSweep = 10000

// SweepScope names many stale nodes. Exactly one field is given.
type SweepScope struct {
	// LayerOf is the ref of a cause, and stands for the first layer of its repair.
	LayerOf string `json:"layer_of,omitzero"`
	// Above is a node, and stands for it and all that rests on any version of it.
	Above string `json:"above,omitzero"`
}

// Sweep is what rechecking a scope at once would do.
type Sweep struct {
	// Anchor is the node that the scope names.
	Anchor *Node
	// Nodes holds the first of Total that would be rechecked as they stand.
	Nodes []*Node
	Total int
	// Left counts those in scope that rest on something retracted, wait for a node outside it, or exceed MaxSweep.
	Left int
	// Changes holds the first of the changes that the nodes would come to rest on.
	Changes      []ParentChange
	ChangesTotal int
	// Adopted counts those written by a quarantined source, whose taint a person's recheck clears.
	Adopted   int
	Prospects Prospects
	Basis     string
}

const maxSweepChanges = 10

var sweepers = people("recheck many nodes at once")

// PreviewSweep shows what RecheckMany would do, and gives the basis that it needs.
func (s *Service) PreviewSweep(ctx context.Context, caller Caller, in SweepScope) (*Sweep, error) {
	if err := admit(caller, sweepers, in); err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Sweep, error) {
		anchor, scope, err := r.inScope(in)
		if err != nil {
			return nil, err
		}
		steps := r.Recheckable(scope, MaxSweep)
		sweep := &Sweep{
			Anchor: r.node(anchor), Total: len(steps), Left: len(scope) - len(steps),
			Prospects: r.prospects(r.firewall().AfterRecheck(steps)), Basis: r.Basis(r.subjectOfSteps(steps)),
		}
		covered := map[graph.Seq]bool{}
		for i, step := range steps {
			if covered[step.Seq] = true; i < DefaultLimit {
				sweep.Nodes = append(sweep.Nodes, r.node(step.Seq))
			}
			if slices.ContainsFunc(r.By(step.Seq), r.Quarantined) {
				sweep.Adopted++
			}
			for _, parent := range r.Parents(step.Seq) {
				if r.Current(parent) || covered[parent] {
					continue
				}
				covered[parent] = true
				if sweep.ChangesTotal++; sweep.ChangesTotal <= maxSweepChanges {
					sweep.Changes = append(sweep.Changes, r.parentChange(parent))
				}
			}
		}
		return sweep, nil
	})
}

func (r *reading) inScope(in SweepScope) (anchor graph.Seq, steps []graph.Step, err error) {
	if (in.Above == "") == (in.LayerOf == "") {
		return 0, nil, FieldErrorf(Invalid, "above", "Give either above or layer_of, and not both.")
	}
	if in.Above != "" {
		if anchor, err = r.find("above", in.Above); err != nil {
			return 0, nil, err
		}
		return anchor, r.StepsAbove(anchor), nil
	}
	if at := r.falloutOf(in.LayerOf); at >= 0 {
		steps = layerOf(r.Fallouts()[at].Steps, 0)
	}
	anchor, err = r.find("layer_of", in.LayerOf)
	return anchor, steps, err
}

type BulkRecheck struct {
	SweepScope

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
func (s *Service) RecheckMany(ctx context.Context, caller Caller, in BulkRecheck) (Rechecked, error) {
	return change(ctx, s, caller, operation{who: sweepers, input: in}, func(d *draft) (answer[Rechecked], error) {
		anchor, scope, err := d.inScope(in.SweepScope)
		if err != nil {
			return nil, err
		}
		steps := d.Recheckable(scope, MaxSweep)
		if len(steps) == 0 {
			return nil, Errorf(Conflict, "Nothing above %s can be rechecked now. Someone may have done it already; look at the repair plan.", d.ID(anchor))
		}
		if err := d.requireBasis(d.subjectOfSteps(steps), in.Basis); err != nil {
			return nil, err
		}
		texts := make([]NodeText, len(steps))
		for i, step := range steps {
			d.withNodeText(step.Seq, func(t NodeText) { texts[i] = t })
		}
		if err := d.fill(d.ctx); err != nil {
			return nil, err
		}
		for i, step := range steps {
			if _, err := d.recheck(step.Seq, texts[i], Resolution{Note: noteOfEach(in.Reason)}); err != nil {
				return nil, err
			}
		}
		d.recordVersions(VerbRechecked, in.Reason)
		done := Rechecked{Count: len(steps), Revision: d.entry.Revision}
		return func(*reading) Rechecked { return done }, nil
	})
}

// noteOfEach keeps a long reason from being copied whole into thousands of versions. The entry has all of it.
func noteOfEach(reason string) string {
	const longest = 500
	if runes := []rune(reason); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return reason
}
