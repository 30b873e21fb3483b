package engine

import (
	"context"
	"strconv"
	"time"

	"stale/memory"
	"stale/memory/ledger"
)

// QueryAsOf is like Query, but answers from the workspace as it was at some revision or time.
func QueryAsOf[T any](
	ctx context.Context, e *Engine, caller memory.Caller, input any, asOf memory.AsOf, answer func(*View) (T, error),
) (T, error) {
	if asOf == "" {
		return Query(ctx, e, caller, input, answer)
	}
	var none T
	if err := memory.Authorize(caller, memory.Viewers, input); err != nil {
		return none, err
	}
	revision, moment, err := e.locate(ctx, caller, asOf)
	if err != nil {
		return none, err
	}
	return Read(ctx, e, caller, func(v *View) (T, error) {
		v.Rewind(revision, moment)
		return answer(v)
	})
}

// Rewind moves the view back to an earlier revision and time.
func (v *View) Rewind(revision int64, moment time.Time) {
	v.Graph = v.At(revision)
	v.Now = moment
	v.Past = true
	v.rules = nil
}

// locate returns the revision and the time that asOf names.
func (e *Engine) locate(ctx context.Context, caller memory.Caller, asOf memory.AsOf) (int64, time.Time, error) {
	if moment, err := time.Parse(time.RFC3339Nano, string(asOf)); err == nil {
		if moment.After(e.Now()) {
			moment = e.Now()
		}
		if err := e.catchUpWithClock(ctx, caller); err != nil {
			return 0, time.Time{}, err
		}
		revision, err := e.ledger.RevisionAt(ctx, caller.WorkspaceID, moment)
		return revision, moment, err
	}
	revision, err := strconv.ParseInt(string(asOf), 10, 64)
	if err != nil || revision < 0 {
		return 0, time.Time{}, memory.FieldErrorf(
			memory.Invalid, "as_of",
			"as_of cannot be %.40q. Give a revision, such as 42, or a time, such as 2027-01-31T09:30:00Z.", asOf,
		)
	}
	if revision == 0 {
		return 0, time.Time{}, nil
	}
	events, _, err := e.ledger.Events(ctx, caller.WorkspaceID, ledger.EventFilter{Revisions: []int64{revision}, Limit: 1})
	if err != nil {
		return 0, time.Time{}, err
	}
	if len(events) == 0 {
		refusal := memory.FieldErrorf(
			memory.Invalid, "as_of",
			"This workspace has not reached revision %d. Give an earlier one, or leave as_of out for now.", revision,
		)
		return 0, time.Time{}, refusal.OnForm("This workspace has not reached that revision. Give an earlier one.")
	}
	return revision, events[0].At, nil
}
