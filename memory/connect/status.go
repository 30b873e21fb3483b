package connect

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/lists"
)

// Health is how an integration stands, in a word.
type Health string

const (
	// HealthUnfinished means that nothing can arrive yet, and HealthWaiting that nothing has.
	HealthUnfinished Health = "unfinished"
	HealthWaiting    Health = "waiting"
	HealthReading    Health = "reading"
	HealthWorking    Health = "working"
	HealthFailing    Health = "failing"
	// HealthStopped means that every place that was picked has been stopped.
	HealthStopped Health = "stopped"
)

// Status is what any member may know of an integration.
type Status struct {
	ConnectorInfo

	ID, Name string
	Health   Health
	// Failure is why it is failing.
	Failure     string
	SucceededAt time.Time
	Messages    int
	Lanes       []LaneState
	Feeds       []Feed
}

// CaughtUp counts the places whose history has been read.
func (s *Status) CaughtUp() (count int) {
	for _, feed := range s.Feeds {
		if !feed.CaughtUpAt.IsZero() {
			count++
		}
	}
	return count
}

func (s *Service) status(ctx context.Context, in *integration, lanes []LaneState) (*Status, error) {
	feeds, err := s.store.Feeds(ctx, in.ID)
	status := &Status{ConnectorInfo: in.info, ID: in.ID, Name: in.Name, Feeds: feeds}
	importing := false
	for _, lane := range lanes {
		if lane.Integration != in.ID || lane.Lane == LanePull && len(feeds) == 0 {
			continue
		}
		status.Lanes = append(status.Lanes, lane)
		status.Messages += lane.Messages
		if lane.SucceededAt.After(status.SucceededAt) {
			status.SucceededAt = lane.SucceededAt
		}
		if lane.Failures > 0 {
			status.Failure = lane.Failure
		}
		importing = importing || lane.Lane == LaneImport && (lane.Running || !lane.DueAt.IsZero())
	}
	switch {
	case in.locked:
		status.Health = HealthFailing
		status.Failure = errLocked.Message
	case status.Failure != "":
		status.Health = HealthFailing
	case in.Refusal != "":
		status.Health = HealthFailing
		status.Failure = in.Refusal
	case importing || status.CaughtUp() < len(feeds):
		status.Health = HealthReading
	case len(feeds) == 0 && in.Picked && !in.info.HookReadsAll:
		status.Health = HealthStopped
	case len(feeds) == 0 && in.values[SecretField] == "":
		status.Health = HealthUnfinished
	case status.SucceededAt.IsZero():
		status.Health = HealthWaiting
	default:
		status.Health = HealthWorking
	}
	return status, err
}

// unfinished reports whether nothing has been set up yet by which a message could arrive.
func (in *integration) unfinished() bool { return !in.Picked && in.values[SecretField] == "" }

// List returns the workspace's integrations, oldest first.
func (s *Service) List(ctx context.Context, caller memory.Caller, _ struct{}) ([]*Status, error) {
	if err := memory.MayRead(caller, nil); err != nil {
		return nil, err
	}
	records, err := s.store.Integrations(ctx, caller.WorkspaceID)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	lanes, err := s.store.Lanes(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	statuses := make([]*Status, len(records))
	for i, record := range records {
		in, err := s.open(record)
		if err != nil {
			return nil, err
		}
		statuses[i], err = s.status(ctx, in, lanes)
		if err != nil {
			return nil, err
		}
	}
	return statuses, nil
}

// Failing lists the integrations through which memory may be falling behind.
func (s *Service) Failing(ctx context.Context, caller memory.Caller, _ struct{}) ([]*Status, error) {
	statuses, err := s.List(ctx, caller, struct{}{})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(statuses, func(status *Status) bool { return status.Health != HealthFailing }), nil
}

// Pulse changes whenever the workspace or the progress of an integration does.
func (s *Service) Pulse(ctx context.Context, caller memory.Caller, _ struct{}) (int64, error) {
	revision, err := s.memory.Revision(ctx, caller)
	if err != nil {
		return 0, err
	}
	lanes, err := s.store.Lanes(ctx, caller.WorkspaceID)
	if err != nil {
		return 0, err
	}
	records, err := s.store.Integrations(ctx, caller.WorkspaceID)
	refusals := lists.Map(records, func(record *Record) string { return record.Refusal })
	return memory.ChangeToken(revision, []any{lanes, refusals}), err
}

// Detail is an integration for its admin. It holds no credential but Offered.
type Detail struct {
	*Status

	Trust    memory.Trust
	SourceID string
	HookURL  string
	Settings Values
	// Stored names the secrets that it holds, and Missing has the labels of what a pull still needs.
	Stored, Missing []string
	// Listening says that the service may now send its secret. Offered is the one that it sent, to be pasted back there.
	Listening bool
	Offered   string
	// Everywhere says that deliveries from every place are read. Refusal is why the last one was refused, if it was.
	Everywhere bool
	Refusal    string
	RefusedAt  time.Time
	Now        time.Time
}

func (s *Service) Detail(ctx context.Context, caller memory.Caller, ref Ref) (*Detail, error) {
	in, err := s.find(ctx, caller, ref.ID, ref)
	if err != nil {
		return nil, err
	}
	lanes, err := s.store.Lanes(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	detail := &Detail{
		Trust:      in.Trust,
		SourceID:   in.caller().Source,
		HookURL:    s.hookURL(in),
		Settings:   in.Settings,
		Missing:    in.missingForPull(),
		Everywhere: !in.Picked || in.info.HookReadsAll,
		Refusal:    in.Refusal,
		RefusedAt:  in.RefusedAt,
		Now:        s.memory.Now(),
	}
	for _, field := range in.info.Fields {
		if field.Secret && in.values[field.Name] != "" {
			detail.Stored = append(detail.Stored, field.Name)
		}
	}
	if s.listening(in) {
		detail.Offered = in.values[SecretField]
		detail.Listening = detail.Offered == ""
	}
	detail.Status, err = s.status(ctx, in, lanes)
	return detail, err
}
