package connect

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"stale/memory"
)

// HookPath is where deliveries go, followed by /TYPE/ID.
const HookPath = "/api/hooks"

// repeatsKnownFor is how long a delivery is remembered. It is longer than any service keeps retrying.
const repeatsKnownFor = 30 * 24 * time.Hour

func (s *Service) hookURL(in *integration) string {
	if !in.info.Receives {
		return ""
	}
	return s.memory.BaseURL() + HookPath + "/" + in.Type + "/" + in.ID
}

// Deliver verifies and stores what was posted to a hook, and returns the text to answer with.
// It calls no service and waits for no job.
func (s *Service) Deliver(ctx context.Context, kind, id string, header http.Header, body []byte) (string, error) {
	in, err := s.load(ctx, id)
	if err != nil {
		return "", err
	}
	receiver, receives := in.connector.(Receiver)
	if !receives || in.Type != kind {
		return "", errNoIntegration
	}
	delivery := Delivery{Header: header, Body: body, ReceivedAt: s.memory.Now()}
	var verification Verification
	if in.values[SecretField] == "" {
		verification.Ignore = true
		err = s.takeSecret(ctx, in, delivery)
	} else {
		verification, err = receiver.Verify(s.session(in, nil), delivery)
	}
	if err != nil {
		return "", s.refuse(ctx, in, err)
	}
	if in.Refusal != "" {
		if err := s.store.ClearRefusal(ctx, id); err != nil {
			return "", err
		}
	}
	if verification.Ignore {
		return verification.Reply, nil
	}
	delivery.Header = in.info.KeptHeaders(header)
	return verification.Reply, s.store.InTransaction(ctx, func(ctx context.Context) error {
		added, err := s.store.AddDelivery(ctx, id, digest(cmp.Or(verification.Key, string(body))), delivery)
		if err != nil || !added {
			return err
		}
		return s.requestRun(ctx, Job{id, LanePush})
	})
}

// refuse notes for the admin why a delivery was turned away, and returns what to tell its sender.
func (s *Service) refuse(ctx context.Context, in *integration, err error) error {
	if _, unreadable := errors.AsType[*UnreadableError](err); unreadable {
		err = memory.Errorf(memory.Invalid, "%s", in.explain(err))
	}
	unsigned := errors.Is(err, ErrUnsigned)
	// A service may try the hook before it has given out the secret, which is a step of setting up.
	if in.unfinished() || !unsigned && !memory.Invalid.Is(err) && !memory.TooLarge.Is(err) {
		return err
	}
	refusal := "The last delivery was refused with this answer: “" + in.explain(err) + "”"
	if unsigned && in.values[SecretField] == "" {
		refusal = "The last delivery was refused, since there is no secret to check it with. Enter one in the settings."
	}
	return cmp.Or(s.store.NoteRefusal(ctx, in.ID, refusal, s.memory.Now()), err)
}

// takeSecret stores the first secret that a service sends while an admin waits for one. An integration with no
// secret accepts no other delivery.
func (s *Service) takeSecret(ctx context.Context, in *integration, delivery Delivery) error {
	receiver, receives := in.connector.(SecretReceiver)
	if !receives || !s.listening(in) {
		return ErrUnsigned
	}
	secret := receiver.Secret(delivery)
	if secret == "" || secret != memory.Storable(secret, maxName) {
		return ErrUnsigned
	}
	return s.memory.Record(ctx, in.caller(), func(ctx context.Context) (memory.LoggedChange, error) {
		in, err := s.reloadForUpdate(ctx, in)
		if err != nil {
			return memory.LoggedChange{}, err
		}
		if in.values[SecretField] != "" || in.locked {
			return memory.LoggedChange{}, ErrUnsigned
		}
		in.values[SecretField] = secret
		return in.logEntry(VerbChanged, in.info.Title+" sent its secret."), s.save(ctx, in)
	})
}

func (s *Service) listening(in *integration) bool { return s.memory.Now().Before(in.ListeningUntil) }
