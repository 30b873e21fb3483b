package routine

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
	"stale/memory/oddity"
)

// Draft is a standing approval for calls like one action's, for an admin to edit, replay and sign.
type Draft struct {
	memory.StandingTerms

	Name string
	// Example is the action that it was drafted from.
	Example *memory.Node
	// Unchecked holds the example's arguments that the terms let anyone choose, one for each path.
	Unchecked []oddity.Argument
}

// MayDraft reports whether an action is one that a standing approval can be drafted from: an agent's tool call that
// only taint stops, and that has nothing odd about it. Terms drawn from an odd call would let the oddity through.
func MayDraft(action *memory.Node, reasons []graph.Reason, report *oddity.Report) bool {
	_, isToolCall := payloads.AsToolCall(action.Payload)
	return isToolCall && memory.IsAgentID(action.By[0]) && isOnlyTainted(reasons) && len(report.Findings) == 0
}

func isOnlyTainted(reasons []graph.Reason) bool {
	return slices.Equal(reasons, []graph.Reason{graph.ReasonTainted})
}

// example is an action that terms are drafted from.
type example struct {
	node    *memory.Node
	reasons []graph.Reason
	// sources holds one of each type of those that taint it.
	sources []*memory.Source
	// waiting holds when each of its agent's ordinary calls of the same tool that wait now was proposed.
	waiting []time.Time
}

// Draft proposes the narrowest terms that cover an action: its tool and fields, trust for the values that were trusted,
// and caps a little above what the tool has been doing.
func (s *Service) Draft(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Draft, error) {
	if err := memory.Authorize(caller, memory.Signers, in); err != nil {
		return nil, err
	}
	report, err := s.oddity.Examine(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	e, err := s.readExample(ctx, caller, in.ID, report.Tool)
	if err != nil {
		return nil, err
	}
	if !MayDraft(e.node, e.reasons, report) {
		return nil, memory.Errorf(memory.Conflict,
			"No terms were drafted from that action. Choose an agent's tool call that is only tainted and has nothing "+
				"odd about it, or write the terms yourself.")
	}
	d := &Draft{Name: "Routine calls of " + report.Tool, Example: e.node}
	d.Agent = e.node.By[0]
	d.Tool = report.Tool
	d.TrustedArguments = lists.First(report.Together, firewall.MaxGroups)
	d.SourceType = firewall.AnySourceType
	if len(d.TrustedArguments) == 0 && len(e.sources) == 1 && e.sources[0].Type != "" {
		d.SourceType = e.sources[0].Type
	}
	call, _ := payloads.AsToolCall(e.node.Payload)
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(call.Input, &fields); err != nil {
		return nil, err
	}
	d.Condition = conditionFor(fields)
	amount := d.chooseAmount(e.node.Payload, report.Arguments)
	d.Unchecked = d.unchecked(report.Arguments)

	last, err := s.oddity.LastCalls(ctx, caller, d.Tool, d.AmountField, callsForCaps)
	d.setCaps(amount, last, e.waiting)
	return d, err
}

func (s *Service) readExample(ctx context.Context, caller memory.Caller, ref, tool string) (example, error) {
	queue, err := s.oddity.Waiting(ctx, caller)
	if err != nil {
		return example{}, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (example, error) {
		action, err := v.ActionNamed(ref)
		if err != nil {
			return example{}, err
		}
		e := example{node: v.ShowNode(action), reasons: v.Rules().Reasons(action)}
		types := map[int64]bool{}
		for _, source := range v.TaintingSources([]graph.Seq{action}) {
			if key := v.Source(source).TypeKey; !types[key] {
				types[key] = true
				e.sources = append(e.sources, v.ShowSource(source))
			}
		}
		for other, summary := range queue {
			if summary.Tool == tool && summary.Findings == 0 && v.Owner(other) == v.Owner(action) {
				e.waiting = append(e.waiting, memory.TimeOf(v.WrittenAt(other)))
			}
		}
		return e, nil
	})
}

// conditionFor forbids any field that the example lacks, and pins its currency, since a sum knows none.
func conditionFor(fields map[string]jsontext.Value) string {
	var names []string
	for name := range fields {
		names = append(names, strconv.Quote(name))
	}
	slices.Sort(names)
	condition := "payload.input.all(key, key in [" + strings.Join(names, ", ") + "])"
	var currency string
	if json.Unmarshal(fields["currency"], &currency) == nil && currency != "" {
		condition += " && payload.input.currency == " + strconv.Quote(currency)
	}
	return condition
}

// chooseAmount makes the call's largest amount the one that is capped, and returns it in millionths. It returns zero
// if the call has none that a standing approval can read.
func (d *Draft) chooseAmount(payload jsontext.Value, arguments []oddity.Argument) (largest int64) {
	for _, a := range arguments {
		if !a.IsAmount {
			continue
		}
		if amount, ok := firewall.AmountAt(payload, a.Path); ok && amount > largest {
			largest = amount
			d.AmountField = a.Path
		}
	}
	return largest
}

func (d *Draft) unchecked(arguments []oddity.Argument) (open []oddity.Argument) {
	settled := append(slices.Concat(d.TrustedArguments...), d.AmountField, "input.currency")
	for _, a := range arguments {
		if !slices.Contains(settled, a.Path) {
			settled = append(settled, a.Path)
			open = append(open, a)
		}
	}
	return open
}
