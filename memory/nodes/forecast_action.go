package nodes

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
)

// ActionEdit is an edit of an action, as far as its form is filled in.
type ActionEdit struct {
	Resolution

	Do Edit `json:"do"`
	// Verdicts, if given, is the basis of the forecast that was shown. A different forecast now is a conflict.
	Verdicts string `json:"verdicts,omitzero"`
}

// ForecastActionEdit says what saving the edit would do. It tries the edit with the code that would save it,
// and asks the firewall about the result, so the forecast cannot differ from the real thing. Nothing is
// written.
func (s *Service) ForecastActionEdit(
	ctx context.Context, caller memory.Caller, in ActionEdit,
) (*memory.Forecast, error) {
	op := engine.Op{Who: memory.Editors, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Forecast], error) {
		action, err := tx.NewestNamed(in.ID)
		if err != nil {
			return nil, err
		}
		if tx.Kind(action) != graph.Action {
			return nil, memory.FieldErrorf(memory.Invalid, "id", "%s is not an action.", tx.ID(action))
		}
		if err := tx.RequireBasis(tx.SubjectOf(action), in.Basis); err != nil {
			return nil, err
		}
		states, err := tx.TryChange(func(trial *engine.Tx) error { return editAction(trial, action, in) })
		if err != nil {
			return nil, err
		}
		forecast := &memory.Forecast{}
		if states != nil {
			forecast = forecasts.OfStates(tx.View, action, states)
		}
		if in.Verdicts != "" && in.Verdicts != forecast.Basis() {
			return nil, memory.Errorf(memory.Conflict, "Nothing is saved yet: this would %s, which is not what the form said. "+
				"Check “What this does”, and save again if you mean it.", describeForecast(forecast))
		}
		return func(*engine.View) *memory.Forecast { return forecast }, nil
	})
}

func editAction(tx *engine.Tx, action graph.Seq, in ActionEdit) error {
	if in.Do == EditReject || in.Do == EditRetract {
		Retract(tx, action, "")
		return nil
	}
	_, err := resolveOne(tx, action, in.Resolution, false)
	return err
}

func describeForecast(f *memory.Forecast) string {
	blocked := english.Plural(f.Blocked.Total, "action", "")
	unblocked := english.Plural(f.Unblocked.Total, "action", "")
	switch {
	case f.Blocked.Total == 0 && f.Unblocked.Total == 0:
		return "neither block an action nor let one run"
	case f.Blocked.Total == 0:
		return "let " + unblocked + " run"
	case f.Unblocked.Total == 0:
		return "block " + blocked
	default:
		return "let " + unblocked + " run and block " + blocked
	}
}
