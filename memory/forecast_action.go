package memory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"stale/memory/graph"
)

// ActionEdit is an edit of an action, as far as its form is filled in.
type ActionEdit struct {
	Resolution

	Do Edit `json:"do"`
	// Verdicts, if given, is that of the forecast which was shown. It is a conflict if this one differs.
	Verdicts string `json:"verdicts,omitzero"`
}

// ForecastActionEdit says what saving the edit would do. It drafts the edit with the code that would
// save it, and asks the firewall about the draft, so the two cannot come to differ. Nothing is written.
func (s *Service) ForecastActionEdit(ctx context.Context, caller Caller, in ActionEdit) (*Forecast, error) {
	return change(ctx, s, caller, operation{who: editors, input: in}, func(d *draft) (answer[*Forecast], error) {
		action, err := d.findNewest(in.ID)
		if err != nil {
			return nil, err
		}
		if d.Kind(action) != graph.Action {
			return nil, FieldErrorf(Invalid, "id", "%s is not an action.", d.ID(action))
		}
		if err := d.requireBasis(d.SubjectOf(action), in.Basis); err != nil {
			return nil, err
		}
		trial := newDraft(d.ctx, d.reading, Head{Revision: d.Revision(), Totals: d.Totals()}, d.settings, nil)
		if err := trial.editAction(action, in); err != nil {
			return nil, err
		}
		forecast := &Forecast{}
		if trial.entry.Verb != "" {
			forecast = d.forecastStates(action, d.Try(trial.entry.records, trial.entry.Revision, d.moment.UnixMicro()))
		}
		if in.Verdicts != "" && in.Verdicts != forecast.Verdicts() {
			return nil, Errorf(Conflict, "Nothing is saved yet: this would %s, which is not what the form said. "+
				"Check “What this does”, and save again if you mean it.", forecast.summary())
		}
		return func(*reading) *Forecast { return forecast }, nil
	})
}

// Verdicts is the same for forecasts that block, and let through, the same actions.
func (f *Forecast) Verdicts() string {
	var fields []string
	for _, sample := range []Sample{f.Blocked, f.Unblocked} {
		fields = append(fields, strconv.Itoa(sample.Total))
		for _, action := range sample.First {
			fields = append(fields, action.ID)
		}
	}
	return Digest(fields...)
}

func (f *Forecast) summary() string {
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

// editAction leaves the draft's records as they would be committed.
func (d *draft) editAction(action graph.Seq, in ActionEdit) error {
	if in.Do == EditReject || in.Do == EditRetract {
		d.retract(action, "")
	} else if _, err := d.resolveOne(action, in.Resolution, false); err != nil {
		return err
	}
	if err := d.requireApprover(); err != nil {
		return err
	}
	return errors.Join(d.matchNewActions(), d.entry.derive())
}

// forecastStates is for ending a version of an action, given the states in which that leaves it and its twins.
func (r *reading) forecastStates(action graph.Seq, states map[graph.Seq]graph.State) *Forecast {
	effect := r.EffectOfChanging(action)
	stale := r.goingStale(effect)
	if states[action].Stopped() {
		effect.Affected = slices.Insert(effect.Affected, 0, action)
	}
	allowedThen := func(s graph.Seq) bool { return states[s].Allowed() }
	forecast := r.forecastActions(effect, slices.Sorted(maps.Keys(states)), allowedThen)
	forecast.Stale = r.sample(stale)
	return forecast
}
