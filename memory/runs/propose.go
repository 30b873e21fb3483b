package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// proposal is the action that stands for a call in a run.
type proposal struct {
	ref string
	// calls holds those whose records it rests on.
	calls []int64
	// declared says that the agent's own actions for the call decide it, as they do outside a run.
	declared bool
}

// proposer finds or writes the action for a call, during one write.
type proposer struct {
	*finder

	service *Service
	stored  Stored
	call    toolCall
}

func (s *Service) propose(ctx context.Context, caller memory.Caller, name string, call toolCall) (proposal, error) {
	// A server that has not seen the run before reads it now, so that the workspace's other writes need not wait.
	err := s.withRun(ctx, caller, name, func(run Stored, known *state) error {
		return known.indexResults(ctx, s.store, run.ID, nil)
	})
	if err != nil {
		return proposal{}, err
	}
	var proposed proposal
	err = engine.Commit(ctx, s.engine, caller, func(tx *engine.Tx) error {
		return s.withRun(tx.Ctx, caller, name, func(run Stored, known *state) error {
			f, err := s.newFinder(tx, run, known)
			if err == nil {
				proposed, err = proposer{f, s, run, call}.propose()
			}
			return err
		})
	})
	return proposed, err
}

func (p proposer) propose() (proposal, error) {
	last := p.actions[p.call.payloadKey]
	action := p.tx.Find(last.Action, 0)
	if action != 0 && !p.tx.HasRun(action) && p.tx.Rules().State(action) != graph.StateRetracted {
		return p.proposeAgain(action, last)
	}
	declared, decides := p.declaredAction()
	if decides {
		return proposal{declared: true}, nil
	}
	traced, exposed, err := p.traceCall()
	if err != nil {
		return proposal{}, err
	}
	return p.write(declared, traced, exposed)
}

// declaredAction returns an action that the agent has declared for the call, whose next version the traced one will
// be. That way both what the agent said and what Stale saw count. It reports true if a declared action decides the call
// alone: one that is approved or claimed already, or stale and so to be repaired first.
func (p proposer) declaredAction() (open graph.Seq, decides bool) {
	for _, action := range firewall.DeclaredActions(p.tx.View, p.call.payloadKey) {
		switch {
		case firewall.AwaitsGuard(p.tx.View, action):
			return 0, true
		case p.tx.HasRun(action) || !p.tx.Current(action):
		case p.tx.Rules().Unpaused().State(action) == graph.StateApproved || p.tx.Status(action) == graph.StatusStale:
			return 0, true
		case open == 0:
			open = action
		}
	}
	return open, false
}

// proposeAgain answers a call for which the run has an action that has not run. It writes a new version only if the
// verdict could differ, since each one outdates the page that a reviewer may be reading.
func (p proposer) proposeAgain(action graph.Seq, last Step) (proposal, error) {
	same := proposal{ref: p.tx.Ref(action), calls: last.Calls}
	// A pause may end before the claim, and must cost no approval.
	state := p.tx.Rules().Unpaused().State(action)
	isStale := p.tx.Status(action) == graph.StatusStale
	if state == graph.StateApproved || state == graph.StateRejected || isStale && !p.shownSince(last) {
		return same, nil
	}
	traced, exposed, err := p.traceCall()
	if err != nil {
		return same, err
	}
	earlier, err := p.tx.Text(action)
	if err != nil {
		return same, err
	}
	wouldMissExposure := state.Allowed() && exposed.id() != last.Exposure
	if !isStale && !wouldMissExposure && traced.agreesWith(earlier.ReadTrace()) {
		return same, nil
	}
	return p.write(action, traced, exposed)
}

// shownSince reports whether the model has been shown anew something that the action of a step may rest on.
func (p proposer) shownSince(step Step) bool {
	isShown := func(call int64) bool { return p.shownAt[call] > step.Number }
	return p.memoryShownAt > step.Number || slices.ContainsFunc(step.Calls, isShown)
}

func (p proposer) traceCall() (*tracing, wholeExposure, error) {
	traced, err := p.trace(p.call.payload)
	if err != nil {
		return nil, wholeExposure{}, err
	}
	exposed, err := p.service.exposureOf(p.tx, p.stored, p.state)
	// The run may have read only trusted tools, and still be acting on an outsider's word.
	if err == nil && slices.ContainsFunc(traced.distinct, func(value *tracedValue) bool { return value.planted }) {
		exposed.inherited.add(unknownSource(p.stored.Agent).ID)
	}
	return traced, exposed, err
}

// write adds an action, or the next version of old, with all that it rests on.
func (p proposer) write(old graph.Seq, traced *tracing, exposed wholeExposure) (proposal, error) {
	tx := p.tx
	g, err := p.addGrounds(traced.grounds())
	if err != nil {
		return proposal{}, err
	}
	exposureNodes, err := exposed.addNodes(tx)
	if err != nil {
		return proposal{}, err
	}
	trace, err := json.Marshal(p.traceOf(traced, g))
	if err != nil {
		return proposal{}, err
	}
	text := memory.NodeText{Content: describeCall(p.call, traced), Payload: p.call.payload, Trace: string(trace)}
	version := p.nextVersion(old, &text)
	version.Parents = lists.Distinct(slices.Concat(version.Parents, g.nodes, exposureNodes))
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return proposal{}, err
	}
	tx.AddVersion(version, text)
	ref := fmt.Sprintf("%s@%d", version.ID, version.Number)
	tx.Record(memory.VerbProposed, ref, 1, "")

	step := newStep(StepAction, nil)
	step.Tool = p.call.tool.Name
	step.StepDetail = StepDetail{Action: version.ID, Payload: p.call.payloadKey, Exposure: exposed.id(), Calls: g.calls}
	tx.OnCommit(func(ctx context.Context) error {
		return p.service.states.use(p.stored.ID, func(known *state) error {
			_, err := p.service.update(ctx, tx.Caller, p.stored, known, Update{Step: step})
			return err
		})
	})
	return proposal{ref: ref, calls: g.calls}, nil
}

// nextVersion returns the first version of a new action, or the version after old. If the agent once declared that
// action, it keeps what the agent said: its grounds and things at once, and its wording when texts are next fetched.
func (p proposer) nextVersion(old graph.Seq, text *memory.NodeText) graph.Version {
	version := tracedVersion(p.tx, graph.Action, memory.NewID("action"))
	if old == 0 {
		return version
	}
	version.ID = p.tx.ID(old)
	version.Number = p.tx.Version(old).Number + 1
	version.Supersedes = old
	version.By = p.tx.By(old)
	declared := old
	for declared != 0 && p.tx.Traced(declared) {
		declared = p.tx.Version(declared).Supersedes
	}
	if declared != 0 {
		version.Parents = p.tx.Parents(declared)
		version.Relevance = p.tx.Version(declared).Relevance
		p.tx.WithNodeText(old, func(said memory.NodeText) { text.Content = said.Content })
	}
	return version
}

func (p proposer) traceOf(traced *tracing, g grounds) memory.Trace {
	trace := memory.Trace{Run: p.stored.Name, RunID: p.stored.ID, Together: traced.together()}
	for i, value := range traced.valueOf {
		argument := memory.Argument{Path: traced.arguments[i].Path, Origin: value.origin}
		if value.origin != memory.OriginNone {
			argument.SourceID = p.tx.SourceID(value.source)
			argument.ObservationID = p.loaded[value.row.Result].step.ID
		}
		if node := g.nodeOf[value.sighting]; node != 0 {
			argument.Record = p.tx.Draft.Version(node).ID
		}
		trace.Arguments = append(trace.Arguments, argument)
	}
	return trace
}

// describeCall words an action for lists: its tool, and its first few arguments.
func describeCall(call toolCall, traced *tracing) string {
	const mostArguments, longestValue = 5, 60
	var shown []string
	for _, argument := range lists.First(traced.arguments, mostArguments) {
		name := argument.Path[strings.LastIndex(argument.Path, ".")+1:]
		shown = append(shown, shorten(name, longestValue)+" "+shorten(argument.Text, longestValue))
	}
	if len(traced.arguments) > mostArguments {
		shown = append(shown, "…")
	}
	if len(shown) == 0 {
		return "Call " + call.tool.Name
	}
	return "Call " + call.tool.Name + ": " + strings.Join(shown, ", ")
}

// shorten puts a text on one line, and cuts it to a number of characters.
func shorten(text string, most int) string {
	line := strings.Join(strings.Fields(memory.Storable(text, most*utf8.UTFMax)), " ")
	if characters := []rune(line); len(characters) > most {
		return string(characters[:most]) + "…"
	}
	return line
}
