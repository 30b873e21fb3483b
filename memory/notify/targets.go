package notify

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/lists"
	"stale/memory/reports"
)

// What this package adds to the activity log. The subject is the target's name.
const (
	VerbAdded   memory.Verb = "notification.added"
	VerbRemoved memory.Verb = "notification.removed"
)

const maxTargets = 20

type NewTarget struct {
	Kind   Kind           `json:"kind"`
	Name   string         `json:"name" max:"200"`
	URL    string         `json:"url" max:"8192"`
	Topics []memory.Topic `json:"topics,omitzero" max:"100"`
}

// Check finds what is wrong with the address and with the topics.
func (in NewTarget) Check() error {
	_, err := in.address()
	return memory.Join(err, in.checkTopics())
}

func (in NewTarget) checkTopics() error {
	takesNotices := slices.Contains(in.Topics, memory.TopicNotice)
	if takesNotices && in.Kind != Webhook {
		return memory.FieldErrorf(memory.Invalid, "topics",
			"Recall notices are for their recipients, so only a webhook can take them. Untick that, or choose a webhook.")
	}
	if !takesNotices && len(newsTopics(in.Topics)) == 0 {
		return memory.FieldErrorf(memory.Invalid, "topics", "Choose at least one thing to be told about.")
	}
	return nil
}

// Added has a webhook's signing secret, which is not shown again.
type Added struct{ ID, Name, Secret string }

// Add starts telling a target of what happens from now on.
func (s *Service) Add(ctx context.Context, caller memory.Caller, in NewTarget) (*Added, error) {
	if err := cmp.Or(access.RequireAdmin(caller), memory.CheckFields(in)); err != nil {
		return nil, err
	}
	address, err := in.address()
	if err != nil {
		return nil, err
	}
	target := Target{
		ID:          memory.NewID("ntf"),
		WorkspaceID: caller.WorkspaceID,
		Kind:        in.Kind,
		Name:        strings.TrimSpace(in.Name),
		Host:        address.Host,
		Topics:      newsTopics(in.Topics),
	}
	if slices.Contains(in.Topics, memory.TopicNotice) {
		target.Topics = append(target.Topics, memory.TopicNotice)
	}
	added := &Added{ID: target.ID, Name: target.Name}
	if in.Kind == Webhook {
		added.Secret = connect.NewSigningSecret()
	}
	var addressErr, secretErr error
	target.SealedAddress, addressErr = s.access.Seal(target.purpose("address"), address.String())
	target.SealedSecret, secretErr = s.access.Seal(target.purpose("secret"), added.Secret)
	if err := cmp.Or(addressErr, secretErr); err != nil {
		return nil, err
	}
	if err := s.add(ctx, caller, target); err != nil {
		return nil, err
	}
	return added, nil
}

func (s *Service) add(ctx context.Context, caller memory.Caller, target Target) error {
	note := "To " + target.Host + "."
	if target.Kind == Recipients {
		note = "Replies go to " + target.Host + "."
	}
	return s.access.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		others, err := s.store.Targets(ctx, caller.WorkspaceID)
		switch {
		case err != nil:
		case len(others) >= maxTargets:
			err = memory.Errorf(memory.TooLarge, "A workspace can notify %d addresses at most. Remove one first.", maxTargets)
		case slices.ContainsFunc(others, func(other Target) bool { return other.Name == target.Name }):
			err = memory.FieldErrorf(memory.Conflict, "name", "There is already one with this name. Choose another.")
		default:
			err = s.store.SaveTarget(ctx, target, s.now())
		}
		return memory.LoggedChange{Verb: VerbAdded, Subject: target.Name, Note: note}, err
	})
}

// address checks only the URL's form. The host is checked each time that it is dialled.
func (in NewTarget) address() (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(in.URL))
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" {
		return nil, memory.FieldErrorf(memory.Invalid, "url", "Give the whole address, starting with https://.")
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if in.Kind == Slack && address.Scheme == "http" && !ip.IsLoopback() && !ip.IsPrivate() {
		return nil, memory.FieldErrorf(memory.Invalid, "url", "Slack's address is a secret, so it must start with https://.")
	}
	return address, nil
}

// Targets lists a workspace's targets by name.
func (s *Service) Targets(ctx context.Context, caller memory.Caller) ([]Target, error) {
	return s.store.Targets(ctx, caller.WorkspaceID)
}

// attemptsBeforeAlarm take about a quarter of an hour, which is longer than a receiver needs to restart.
const attemptsBeforeAlarm = 6

// Failing lists the targets that have stopped, or that have not been reached for a while.
func (s *Service) Failing(ctx context.Context, caller memory.Caller, _ struct{}) ([]Target, error) {
	targets, err := s.Targets(ctx, caller)
	return slices.DeleteFunc(targets, func(t Target) bool { return !t.Stopped && t.Attempts < attemptsBeforeAlarm }), err
}

func (s *Service) find(ctx context.Context, caller memory.Caller, id string) (Target, error) {
	targets, err := s.Targets(ctx, caller)
	if target, found := lists.Find(targets, func(t Target) bool { return t.ID == id }); found {
		return target, nil
	}
	return Target{}, cmp.Or[error](
		err, memory.Errorf(memory.NotFound, "There is no such notification. It may have been removed."),
	)
}

// Remove also drops a message that has yet to be accepted.
func (s *Service) Remove(ctx context.Context, caller memory.Caller, id string) error {
	return s.access.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		target, err := s.find(ctx, caller, id)
		if err != nil {
			return memory.LoggedChange{}, err
		}
		return memory.LoggedChange{Verb: VerbRemoved, Subject: target.Name}, s.store.RemoveTarget(ctx, caller.WorkspaceID, id)
	})
}

// Test sends a test message now. If it is accepted, whatever was held back follows.
func (s *Service) Test(ctx context.Context, caller memory.Caller, id string) error {
	if err := access.RequireAdmin(caller); err != nil {
		return err
	}
	target, err := s.find(ctx, caller, id)
	if err != nil {
		return err
	}
	if target.Kind == Recipients {
		return s.testMail(ctx, caller, target)
	}
	batch, err := s.compose(target.Kind, caller.Slug, &reports.News{Through: reports.Bookmark{At: s.now()}})
	if err != nil {
		return err
	}
	if failed := s.send(ctx, target, batch); failed != nil {
		return memory.Errorf(memory.Conflict, "The test did not arrive. %s", failed.reason)
	}
	return s.store.ResumeTarget(ctx, caller.WorkspaceID, id, s.now())
}
