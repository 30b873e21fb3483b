package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/tools"
)

const (
	// MaxResult is the size, in bytes, of the largest result or message that can be stored.
	MaxResult = 1 << 20
	// MaxSpeakers is how many different speakers one result can have.
	MaxSpeakers = 1000
)

type Observation struct {
	Run string `json:"run" jsonschema:"The host's name for the run."`

	Tool     string         `json:"tool,omitzero"      jsonschema:"The tool that was called."`
	Input    jsontext.Value `json:"input,omitzero"     jsonschema:"The call's arguments."`
	Result   jsontext.Value `json:"result,omitzero"    jsonschema:"What it gave: any JSON, or text. JSON sent as text is read as JSON."`
	Failed   bool           `json:"failed,omitzero"    jsonschema:"The call failed, and result is its error."`
	ActionID string         `json:"action_id,omitzero" jsonschema:"The action that the guard claimed for the call. This is then its outcome too."`

	Reread    bool `json:"reread,omitzero"     jsonschema:"The guard asked for this read, and the model will not be shown it."`
	CanFilter bool `json:"can_filter,omitzero" jsonschema:"If the answer has a result, you will show the model that one."`

	User   *string `json:"user,omitzero"   jsonschema:"A message from the agent's user, in place of a tool's result." max:"1048576"`
	Parent string  `json:"parent,omitzero" jsonschema:"A run whose exposure this one inherits, or * for all the agent's runs of the last 24 hours."`
}

// Check refuses an observation that is not one thing.
func (in Observation) Check() error {
	hasCallFields := len(in.Input) > 0 || len(in.Result) > 0 || in.Failed || in.ActionID != "" || in.Reread
	switch {
	case in.Tool != "" && in.User != nil:
		return memory.FieldErrorf(memory.Invalid, "user", "Give either tool or user, and not both. Send two observations.")
	case in.Tool == "" && (hasCallFields || in.User == nil && in.Parent == ""):
		return memory.FieldErrorf(memory.Invalid, "tool", "Give tool, with its input and result, or else user or parent.")
	case len(in.Result) > MaxResult:
		return memory.TooLong("result", len(in.Result), MaxResult)
	case in.Parent == AllRuns:
		return memory.CheckRunName("run", in.Run)
	default:
		return memory.Join(memory.CheckRunName("run", in.Run), memory.CheckRunName("parent", in.Parent))
	}
}

type Observed struct {
	ID string `json:"id"`
	// Removed counts the records of quarantined speakers that were taken out. Result is then what is left.
	Removed int            `json:"removed,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
}

// Observe stores what a run's model is about to be shown. If that is refused, the run is exposed to it all the same.
func (s *Service) Observe(ctx context.Context, caller memory.Caller, in Observation) (*Observed, error) {
	if err := memory.Members.Check(caller.Actor); err != nil {
		return nil, err
	}
	caller.Urgent = true
	// The call has ended, whatever becomes of its result, so the two commits need not wait for each other.
	var outcome errgroup.Group
	if in.ActionID != "" {
		outcome.Go(func() (err error) {
			defer memory.RecoverInto(&err)
			return s.reportOutcome(ctx, caller, in)
		})
	}
	answer, err := s.observe(ctx, caller, in)
	if _, isRefusal := errors.AsType[*memory.Error](err); isRefusal {
		err = s.lose(ctx, caller, in, err)
	}
	if err := cmp.Or(err, outcome.Wait()); err != nil {
		return nil, err
	}
	return answer, nil
}

// Lose exposes a run to an observation that could not even be decoded, and returns the refusal to send.
func (s *Service) Lose(ctx context.Context, caller memory.Caller, run string, refusal error) error {
	if memory.Members.Check(caller.Actor) != nil {
		return refusal
	}
	return s.lose(ctx, caller, Observation{Run: run}, refusal)
}

func (s *Service) lose(ctx context.Context, caller memory.Caller, in Observation, refusal error) error {
	if in.Run == "" || memory.CheckRunName("run", in.Run) != nil || in.Reread {
		return refusal
	}
	sources := []tools.Source{unknownSource(caller.Source)}
	name := memory.Storable(in.Tool, maxToolName)
	if name != "" {
		tool, err := s.store.Tool(ctx, caller.WorkspaceID, name)
		if err != nil {
			return err
		}
		sources = append(sources, tool.ExpectedSources()...)
	}
	if err := s.addSources(ctx, caller, sources); err != nil {
		return err
	}
	step := newStep(StepLost, sourceIDs(sources))
	step.Tool = name
	if err := s.updateNamed(ctx, caller, in.Run, Update{Step: step}); err != nil {
		return err
	}
	explained := *memory.AsError(refusal)
	explained.Message += " Nothing of it was stored, so the run now counts as exposed to untrusted text."
	return &explained
}

func (s *Service) reportOutcome(ctx context.Context, caller memory.Caller, in Observation) error {
	report := firewall.Report{ID: in.ActionID, Outcome: memory.Succeeded}
	if in.Failed {
		report.Outcome = memory.Failed
	}
	op := engine.Op{Who: memory.Members, Input: report, Shared: true}
	_, err := engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[bool], error) {
		action, err := tx.ActionNamed(report.ID)
		// An agent that knows Stale may have reported it already, and said more.
		if err == nil && tx.Outcome(action).Seq == 0 {
			err = firewall.RecordOutcome(tx, action, report)
		}
		return func(*engine.View) bool { return true }, err
	})
	return err
}

// draft is an observation that is ready to be stored.
type draft struct {
	Update

	sources []tools.Source
	read    observed
	answer  Observed
}

func (s *Service) observe(ctx context.Context, caller memory.Caller, in Observation) (*Observed, error) {
	if err := memory.CheckFields(in); err != nil {
		return nil, err
	}
	var d draft
	var err error
	switch {
	case in.Tool != "":
		d, err = s.draftResult(ctx, caller, in)
	case in.User != nil:
		d, err = draftMessage(caller, *in.User)
	}
	if err != nil {
		return nil, err
	}
	if err := s.inherit(ctx, caller, in, &d); err != nil {
		return nil, err
	}
	if err := s.addSources(ctx, caller, d.sources); err != nil {
		return nil, err
	}
	var updated Updated
	err = s.withRun(ctx, caller, in.Run, func(run Stored, known *state) error {
		d.Step.Reread = in.Reread || known.asked[d.Step.Call]
		texts := len(known.texts)
		updated, err = s.update(ctx, caller, run, known, d.Update)
		// The result is at hand, so this spares the next action reading it again.
		if known.indexed+len(known.unindexed) == texts && len(known.texts) > texts {
			known.unindexed = append(known.unindexed, d.read)
			s.indexSoon(run.ID)
		}
		return err
	})
	if err == nil && updated.OutdatesRecords {
		err = s.checkRecords(ctx, caller, []int64{d.Step.Call})
	}
	d.answer.ID = d.Step.ID
	return &d.answer, err
}

func draftMessage(caller memory.Caller, message string) (d draft, err error) {
	user := UserSource(caller.Source)
	d.sources = []tools.Source{user}
	d.Step = newStep(StepUser, []string{user.ID})
	d.Step.Reading.Own = user.ID
	d.Step.Result, err = json.Marshal(message)
	if err != nil {
		return d, err
	}
	d.Step.Digest = digestOf(d.Step)
	d.read, err = readStep(d.Step)
	return d, err
}

func digestOf(step Step) string {
	return memory.Digest(string(step.Result), fmt.Sprintf("%q", step.Reading))[:32]
}

func (s *Service) draftResult(ctx context.Context, caller memory.Caller, in Observation) (d draft, err error) {
	tool, err := s.toolNamed(ctx, caller, in.Tool)
	if err != nil {
		return d, err
	}
	call, err := readCall(tool, in.Input)
	if err != nil {
		return d, err
	}
	d.Step = newStep(StepResult, nil)
	d.Step.Tool = tool.Name
	d.Step.Input = call.input
	d.Step.StepDetail = StepDetail{
		Reading: tool.Reading(),
		Failed:  in.Failed,
		IsRead:  call.isRead,
		Hidden:  in.Reread,
		Action:  memory.Storable(in.ActionID, memory.MaxShortText),
	}
	if !in.Failed {
		d.Step.Call = callOf(caller, call.payloadKey)
	}
	if !in.Reread {
		d.Arrived = sourceIDs(tool.ExpectedSources())
	}
	if err := d.setResult(tool, in.Result); err != nil {
		return d, err
	}
	if in.CanFilter && d.Step.Reading.Speaker != "" {
		err = s.removeQuarantined(ctx, caller, tool, in.Result, &d)
	}
	return d, err
}

// setResult sets the step's result, and all that follows from it.
func (d *draft) setResult(tool tools.Stored, result jsontext.Value) (err error) {
	if len(result) == 0 {
		result = jsontext.Value("null")
	}
	d.Step.Result, err = records.Without(result, records.ResultRoot, tool.IgnoreFields())
	if err != nil {
		return resultRefusal(err)
	}
	d.read, err = readStep(d.Step)
	if err != nil {
		return resultRefusal(err)
	}
	authors := d.read.Authors()
	if len(authors) > MaxSpeakers {
		return memory.Errorf(memory.TooLarge, "result has more than %d speakers. Read fewer records at a time.", MaxSpeakers).
			With(memory.Details{Field: "result", Limit: MaxSpeakers})
	}
	// The model sees the ignored fields too, and outsiders may have written those.
	if len(d.Step.Result) != len(result) && d.Step.Reading.HasOutsiders() {
		whole, err := records.Read(result, d.Step.Reading.Shape, nil)
		if err != nil {
			return resultRefusal(err)
		}
		authors = append(authors, whole.Authors()...)
	}
	d.sources = tool.Sources(lists.Distinct(authors)...)
	d.Step.Sources = lists.Distinct(sourceIDs(d.sources))
	d.Step.Digest = digestOf(d.Step)
	return nil
}

// removeQuarantined takes the records of quarantined speakers out of a result, if it has any.
func (s *Service) removeQuarantined(
	ctx context.Context, caller memory.Caller, tool tools.Stored, result jsontext.Value, d *draft,
) error {
	// A new speaker starts quarantined if their domain is, so their source must exist before it is asked about.
	if err := s.addSources(ctx, caller, d.sources); err != nil {
		return err
	}
	quarantined, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		isClear := func(id string) bool { return id == tool.SourceID || !v.Quarantined(v.FindSource(id)) }
		return slices.DeleteFunc(slices.Clone(d.Step.Sources), isClear), nil
	})
	if err != nil || len(quarantined) == 0 {
		return err
	}
	whole, err := records.Read(result, d.Step.Reading.Shape, nil)
	if err != nil {
		return resultRefusal(err)
	}
	isQuarantined := lists.Contains(quarantined)
	left, removed := whole.WithoutSpeakers(func(speaker string) bool {
		return isQuarantined(d.Step.Reading.SourceOf(records.Author{Outsider: true, Speaker: speaker}))
	})
	if removed == 0 {
		return nil
	}
	d.answer = Observed{Removed: removed, Result: left}
	d.Step.Removed = removed
	return d.setResult(tool, left)
}

// inherit adds an observation's parent to its draft. A parent that Stale has never seen may have read anything.
func (s *Service) inherit(ctx context.Context, caller memory.Caller, in Observation, d *draft) error {
	if in.Parent == "" || in.Parent == in.Run {
		return nil
	}
	if in.Parent == AllRuns {
		d.InheritsSince = s.engine.Now().Add(-allRunsWindow)
		return nil
	}
	named, err := s.store.RunsNamed(ctx, caller.WorkspaceID, in.Parent)
	if err != nil {
		return err
	}
	own := runID(caller.WorkspaceID, caller.Source, in.Parent)
	d.Parents = lists.Map(named, func(run Stored) string { return run.ID })
	if len(named) == 0 || slices.Contains(d.Parents, own) {
		d.Parents = []string{own}
	}
	if len(named) == 0 {
		d.Awaits = []string{unknownSource(caller.Source).ID}
	}
	return nil
}
