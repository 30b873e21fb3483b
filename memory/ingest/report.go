package ingest

import (
	"context"
	"math"
	"time"

	"stale/memory"
	"stale/memory/reconcile"
)

// Report says what has become of a message so far.
type Report struct {
	ID    string                 `json:"id"`
	State reconcile.MessageState `json:"state"`
	// Claims holds those that are settled.
	Claims []*reconcile.ClaimReport `json:"claims"`
	// Failure is why the last attempt failed. A message that still waits will be tried again.
	Failure string `json:"failure,omitzero"`
	// Replayed says that the message had been delivered before, and that this delivery changed nothing.
	Replayed bool `json:"replayed,omitzero"`
	// Link is where to ask again, and PageURL where a person can look.
	Link    string `json:"link"`
	PageURL string `json:"page_url"`
}

// Unfinished tells a door to answer that the message is accepted, and not yet done.
func (r *Report) Unfinished() bool { return r.State != reconcile.MessageDone }

// Ingest stores a message, and waits a while for its claims to be settled.
func (s *Service) Ingest(ctx context.Context, caller memory.Caller, in Message) (*Report, error) {
	receipts, err := s.receive(ctx, caller, []Message{in}, true)
	if err != nil {
		return nil, err
	}
	id := receipts[0].ID
	message, err := s.await(ctx, caller.WorkspaceID, id, s.options.Patience)
	var report *Report
	if err == nil {
		report, err = s.report(ctx, caller, message)
	}
	if err != nil {
		// The message is stored, so returning an error would only make the caller send it again.
		report = s.bareReport(caller, &reconcile.MessageRecord{ID: id, State: reconcile.MessageWaiting})
	}
	report.Replayed = receipts[0].Repeated
	return report, nil
}

type Query struct {
	ID string `json:"id"`
}

// Status reports on a message without waiting for it.
func (s *Service) Status(ctx context.Context, caller memory.Caller, in Query) (*Report, error) {
	message, err := s.memory.Reconcile.FindMessage(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	return s.report(ctx, caller, message)
}

func (s *Service) bareReport(caller memory.Caller, message *reconcile.MessageRecord) *Report {
	return &Report{
		ID: message.ID, State: message.State, Failure: message.Failure,
		Link: s.memory.BaseURL() + "/api/v1/ingest/" + message.ID, PageURL: s.memory.PageURL(caller, "/inbox/"+message.ID),
	}
}

func (s *Service) report(
	ctx context.Context, caller memory.Caller, message *reconcile.MessageRecord,
) (report *Report, err error) {
	report = s.bareReport(caller, message)
	report.Claims, err = s.claims(ctx, caller, message, 0, math.MaxInt32)
	return report, err
}

func (s *Service) claims(
	ctx context.Context, caller memory.Caller, message *reconcile.MessageRecord, from, limit int,
) ([]*reconcile.ClaimReport, error) {
	if from >= message.ClaimsDone {
		return nil, nil
	}
	records, err := s.store.MessageClaims(ctx, caller.WorkspaceID, message.ID, from, min(limit, message.ClaimsDone-from))
	if err != nil {
		return nil, err
	}
	return s.memory.Reconcile.ReportClaims(ctx, caller, records)
}

// await returns the message once it is done or has failed, or as it stands when patience ends.
func (s *Service) await(
	ctx context.Context, workspace, id string, patience time.Duration,
) (*reconcile.MessageRecord, error) {
	woken, forget := s.watch(id)
	defer forget()
	// Another server may be the one to work it.
	const poll = 100 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		message, err := s.store.Message(ctx, workspace, id)
		if err == nil && message == nil {
			err = memory.Errorf(memory.NotFound, "This message no longer exists.")
		}
		if err != nil || message.State != reconcile.MessageWaiting || !time.Now().Before(deadline) {
			return message, err
		}
		select {
		case <-woken:
		case <-s.memory.WaitsEnded():
			return message, nil
		case <-time.After(min(poll, time.Until(deadline))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Service) watch(id string) (woken chan struct{}, forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchers[id] == nil {
		s.watchers[id] = map[chan struct{}]bool{}
	}
	woken = make(chan struct{}, 1)
	s.watchers[id][woken] = true
	return woken, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watchers[id], woken)
		if len(s.watchers[id]) == 0 {
			delete(s.watchers, id)
		}
	}
}

func (s *Service) wake(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for woken := range s.watchers[id] {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
}
