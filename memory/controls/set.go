package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
	"stale/memory/tools"
)

// VerbChanged has a tool's name as its subject. Its note says what changed.
const VerbChanged memory.Verb = "tool.controls-changed"

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	tools  *tools.Service
}

func New(e *engine.Engine, t *tools.Service) *Service { return &Service{engine: e, tools: t} }

// Definition is all that an admin says of a tool.
type Definition struct {
	tools.NewDescription
	memory.Controls
}

// Check finds the faults of both the description and the controls.
func (in Definition) Check() error { return memory.Join(in.Description.Check(), check(in.Controls)) }

// Define replaces a tool's description and its controls in one step.
func (s *Service) Define(ctx context.Context, caller memory.Caller, in Definition) (*tools.Tool, error) {
	describe := func(tx *engine.Tx, old tools.Stored) (tools.Stored, error) {
		return s.tools.DescribeIn(tx, old, in.Description)
	}
	return s.change(ctx, caller, in, Proposal{in.Controls, in.Name}, in.Basis, describe)
}

// Proposal holds controls that are not set yet.
type Proposal struct {
	memory.Controls

	Name string `json:"name" max:"256"`
}

// Check refuses controls that could not work as they are written.
func (in Proposal) Check() error { return check(in.Controls) }

type NewControls struct {
	Proposal

	Basis    string `json:"basis,omitzero"    jsonschema:"The tool's basis as you saw it. If it has moved since, nothing is applied."`
	Replayed string `json:"replayed,omitzero" jsonschema:"The basis of the replay that you looked at. If the controls differ from its, nothing is applied."`
}

// Set replaces a tool's controls, and leaves its description as it is. They hold at once, for waiting actions too.
func (s *Service) Set(ctx context.Context, caller memory.Caller, in NewControls) (*tools.Tool, error) {
	return s.change(ctx, caller, in, in.Proposal, in.Basis, func(_ *engine.Tx, old tools.Stored) (tools.Stored, error) {
		if in.Replayed != "" && in.Replayed != normalized(in.Controls).Digest() {
			return old, memory.FieldErrorf(memory.Conflict, "replayed",
				"These are not the controls that were replayed, so nothing was saved. Look at their replay, then save.")
		}
		return old, nil
	})
}

// errUnscreened puts a change off until the stored actions have been read, which is too slow to do under the lock.
var errUnscreened = errors.New("the stored actions must be screened first")

// change sets a tool's controls in one write with what first does.
func (s *Service) change(
	ctx context.Context, caller memory.Caller, input any, proposal Proposal, basis string,
	first func(*engine.Tx, tools.Stored) (tools.Stored, error),
) (*tools.Tool, error) {
	var screened screening
	decide := func(tx *engine.Tx, old tools.Stored) (tools.Stored, error) {
		tool, err := first(tx, old)
		if err != nil {
			return tool, err
		}
		return tool, set(tx, tool, proposal.Controls, &screened)
	}
	tool, err := s.tools.Change(ctx, caller, input, proposal.Name, basis, decide)
	if !errors.Is(err, errUnscreened) {
		return tool, err
	}
	screened.rule, err = compile(caller.WorkspaceID, proposal.Name, normalized(proposal.Controls))
	if err != nil {
		return nil, err
	}
	err = s.engine.Preview(ctx, caller, func(tx *engine.Tx) error {
		_, err := screened.affected(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.tools.Change(ctx, caller, input, proposal.Name, basis, decide)
}

// set adds a tool's controls to a transaction, unless it has them already.
func set(tx *engine.Tx, tool tools.Stored, controls memory.Controls, screened *screening) error {
	controls = normalized(controls)
	if err := tool.RequireStored("unique_by", controls.UniqueBy); err != nil {
		return err
	}
	key := payloads.ToolKey(tool.Name)
	old := normalized(memory.Controls{})
	tx.WithControls(tx.ControlsOfTool(key), func(terms ledger.ControlTerms) { old = terms.Controls })
	if err := tx.FetchTexts(tx.Ctx); err != nil || old.Digest() == controls.Digest() {
		return err
	}
	if screened.rule == nil {
		return errUnscreened
	}
	actions, err := screened.affected(tx)
	if err != nil {
		return err
	}
	terms, err := json.Marshal(ledger.ControlTerms{Controls: controls, Tool: tool.Name})
	if err != nil {
		return err
	}
	fields := graph.StandingFields{Key: key, Count: int64(controls.Approvals)}
	tx.AddMark(graph.Mark{Kind: graph.Controlled, StandingFields: fields})
	controlled := tx.Next.Marks
	for _, agent := range controls.Agents {
		tx.AddMark(graph.Mark{Kind: graph.Permitted, Item: agent, StandingFields: graph.StandingFields{Under: controlled}})
	}
	// The entry may describe the tool too.
	tx.Record(VerbChanged, tool.Name, 1, strings.TrimSpace(describeChange(old, controls)+"\n"+tx.Entry.Note))
	tx.Entry.Terms = string(terms)
	tx.InParts()
	screened.mark(tx, controlled, actions)
	return nil
}

// describeChange lists the controls that differ, for the activity log.
func describeChange(old, now memory.Controls) string {
	var changes []string
	note := func(name, before, after, empty string) {
		if before != after {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", name, cmp.Or(before, empty), cmp.Or(after, empty)))
		}
	}
	note("review_when", old.ReviewWhen, now.ReviewWhen, "never")
	note("unique_by", strings.Join(old.UniqueBy, ", "), strings.Join(now.UniqueBy, ", "), "none")
	note("approvals", strconv.Itoa(old.Approvals), strconv.Itoa(now.Approvals), "")
	note("agents", strings.Join(old.Agents, ", "), strings.Join(now.Agents, ", "), "any")
	return strings.Join(changes, "; ")
}
