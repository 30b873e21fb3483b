package notify

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
	"stale/memory/mailer"
)

// Pace is how often a person may be mailed. What happens in between goes out as one message.
type Pace string

const (
	Never  Pace = "never"
	Soon   Pace = "soon"
	Hourly Pace = "hourly"
	Daily  Pace = "daily"
)

func (Pace) Values() []string { return lists.Strings(Never, Soon, Hourly, Daily) }

// Pause is the least time between two messages. A target with no pace has the shortest.
func (p Pace) Pause() time.Duration {
	pauses := map[Pace]time.Duration{Soon: 5 * time.Minute, Hourly: time.Hour, Daily: 24 * time.Hour}
	return max(pauses[p], Interval)
}

// Subscription is what one person chooses to be mailed about, in one workspace.
type Subscription struct {
	Pace   Pace           `json:"pace"`
	Topics []memory.Topic `json:"topics,omitzero" max:"100"`
}

// WaitingTopics are those of an action that waits for approval.
var WaitingTopics = []memory.Topic{memory.TopicBlocked, memory.TopicWithdrawn}

var subscribers = memory.Readers("be sent mail")

// SendsMail reports whether the operator has named a mail server.
func (s *Service) SendsMail() bool { return s.access.Mailer() != nil }

func (s *Service) requireMail() error {
	if !s.SendsMail() {
		return memory.Errorf(memory.Conflict, "This Stale sends no mail. Whoever runs it can name a server with --smtp-url.")
	}
	return nil
}

// Subscribed returns the caller's own target, or nil.
func (s *Service) Subscribed(ctx context.Context, caller memory.Caller) (*Target, error) {
	if err := subscribers.Check(caller.Actor); err != nil {
		return nil, err
	}
	return s.store.PersonsTarget(ctx, caller.WorkspaceID, access.UserID(caller))
}

// Subscribe saves the caller's choice. A new subscriber hears of what happens from now on.
func (s *Service) Subscribe(ctx context.Context, caller memory.Caller, in Subscription) error {
	if err := memory.Authorize(caller, subscribers, in); err != nil {
		return err
	}
	if in.Pace == Never {
		return s.store.RemovePersonsTarget(ctx, caller.WorkspaceID, access.UserID(caller))
	}
	if err := s.requireMail(); err != nil {
		return err
	}
	topics := newsTopics(in.Topics)
	if len(topics) == 0 {
		return memory.FieldErrorf(memory.Invalid, "topics", "Choose at least one thing to be mailed about, or choose Never.")
	}
	return s.store.SaveTarget(ctx, Target{
		ID: memory.NewID("ntf"), WorkspaceID: caller.WorkspaceID, Kind: Person, UserID: access.UserID(caller),
		Name: caller.Name, Host: caller.Name, Topics: topics, Pace: in.Pace,
	}, s.now())
}

// newsTopics returns the chosen topics of news, once each and in order.
func newsTopics(chosen []memory.Topic) []memory.Topic {
	return slices.DeleteFunc(
		slices.Clone(memory.Topics), func(topic memory.Topic) bool { return !slices.Contains(chosen, topic) },
	)
}

// TestSubscription mails the caller now. If that is accepted, whatever was held back follows.
func (s *Service) TestSubscription(ctx context.Context, caller memory.Caller) error {
	target, err := s.Subscribed(ctx, caller)
	if err != nil {
		return err
	}
	if target == nil {
		return memory.Errorf(memory.Conflict, "You get no mail from this workspace. Save a choice first.")
	}
	return s.testMail(ctx, caller, *target)
}

func (s *Service) testMail(ctx context.Context, caller memory.Caller, target Target) error {
	err := s.access.MailFor(ctx, caller, mailer.Message{
		To:      target.Host,
		Subject: "A test from Stale",
		Body:    caller.Name + " asked for this test. Mail from the workspace " + caller.Slug + " reaches you.\n",
	})
	if err != nil || target.Failure == "" {
		return err
	}
	return s.store.ResumeTarget(ctx, caller.WorkspaceID, target.ID, s.now())
}
