package memory

import (
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// AsOf is a revision or an RFC 3339 time. Empty means now.
type AsOf string

// UnmarshalJSON takes a revision as a number too, since that is how answers give it.
func (a *AsOf) UnmarshalJSON(data []byte) error { return unmarshalNumberOrString(data, (*string)(a)) }

func unmarshalNumberOrString(data []byte, into *string) error {
	if jsontext.Value(data).Kind() == '0' {
		*into = string(data)
		return nil
	}
	return json.Unmarshal(data, into)
}

// NodeQuery names a node, now or in the past.
type NodeQuery struct {
	ID   string `json:"id"             jsonschema:"A node's id, for its newest version, or a ref such as quote@2."`
	AsOf AsOf   `json:"as_of,omitzero" jsonschema:"Answer as of this earlier revision or RFC 3339 time."`
}

// queryAsOf is query on the workspace as it was at some moment.
func queryAsOf[T any](ctx context.Context, s *Service, caller Caller, input any, asOf AsOf, answer func(*reading) (T, error)) (T, error) {
	if asOf == "" {
		return query(ctx, s, caller, input, answer)
	}
	var none T
	if err := admit(caller, anyone, input); err != nil {
		return none, err
	}
	revision, moment, err := s.locate(ctx, caller, asOf)
	if err != nil {
		return none, err
	}
	return read(ctx, s, caller, func(r *reading) (T, error) {
		r.rewind(revision, moment)
		return answer(r)
	})
}

func (r *reading) rewind(revision int64, moment time.Time) {
	r.View, r.moment, r.past, r.judge = r.At(revision), moment, true, nil
}

// locate returns the revision and the time that asOf names.
func (s *Service) locate(ctx context.Context, caller Caller, asOf AsOf) (int64, time.Time, error) {
	if moment, err := time.Parse(time.RFC3339Nano, string(asOf)); err == nil {
		if moment.After(s.now()) {
			moment = s.now()
		}
		revision, err := s.ledger.RevisionAt(ctx, caller.WorkspaceID, moment)
		return revision, moment, err
	}
	revision, err := strconv.ParseInt(string(asOf), 10, 64)
	if err != nil || revision < 0 {
		return 0, time.Time{}, FieldErrorf(Invalid, "as_of", "as_of cannot be %.40q. Give a revision, such as 42, or a time, such as 2027-01-31T09:30:00Z.", asOf)
	}
	if revision == 0 {
		return 0, time.Time{}, nil
	}
	events, _, err := s.ledger.Events(ctx, caller.WorkspaceID, EventFilter{Revisions: []int64{revision}, Limit: 1})
	if err != nil {
		return 0, time.Time{}, err
	}
	if len(events) == 0 {
		return 0, time.Time{}, FieldErrorf(Invalid, "as_of", "This workspace has not reached revision %d. Give an earlier one, or leave as_of out for now.", revision).
			OnForm("This workspace has not reached that revision. Give an earlier one.")
	}
	return revision, events[0].At, nil
}
