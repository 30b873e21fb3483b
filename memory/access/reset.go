package access

import (
	"context"
	"errors"
	"fmt"
	"time"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/mailer"
)

const (
	ResetLinkLifetime = time.Hour

	// These are the numbers of resets that may be asked for in one AttemptWindow.
	ResetsPerAddress = 3
	ResetsPerNetwork = 20

	resetJob   = "mail_reset_link"
	resetRetry = time.Minute
)

// resetRequest holds its address sealed, since anyone can type anything there.
type resetRequest struct {
	SealedEmail []byte    `json:"email"`
	At          time.Time `json:"at"`
}

// Jobs mails the links that reset passwords.
func (s *Service) Jobs() []background.Job {
	return []background.Job{background.Queued(resetJob, s.mailResetLink, background.Queue{Name: resetJob, Workers: 2})}
}

// RequestReset has a link mailed to an address, if that has a password. It does not look, so that neither its answer
// nor its speed says who has an account.
func (s *Service) RequestReset(ctx context.Context, email string, client Client) error {
	if s.Mailer() == nil {
		return memory.Errorf(
			memory.Conflict, "This Stale sends no mail. Whoever runs it for your team can reset your password.",
		)
	}
	email, err := cleanEmail(email)
	if err != nil {
		return err
	}
	for _, l := range []limit{
		{"reset network " + NetworkOf(client.Address), ResetsPerNetwork},
		{"reset address " + email, ResetsPerAddress},
	} {
		within, err := s.countAttempt(ctx, l)
		if err != nil {
			return err
		}
		if !within {
			return memory.Errorf(
				memory.TooMany, "Too many links have been asked for. Use one that has arrived, or wait %.0f minutes.",
				AttemptWindow.Minutes(),
			)
		}
	}
	sealed, err := s.Seal(resetJob, email)
	if err != nil {
		return err
	}
	task := background.Task{Job: resetJob, Queue: resetJob, Args: resetRequest{sealed, s.Now()}}
	return s.store.Enqueue(ctx, []background.Task{task})
}

// mailResetLink passes over an account that has no password, which would otherwise gain a way around its provider.
func (s *Service) mailResetLink(ctx context.Context, request resetRequest) (time.Duration, error) {
	if s.Now().Sub(request.At) > ResetLinkLifetime {
		return 0, nil
	}
	email, err := s.Unseal(resetJob, request.SealedEmail)
	if err != nil {
		return 0, err
	}
	if _, err := s.store.UserWithPassword(ctx, email); err != nil {
		return 0, refuseAs(err, ErrNoRecord, nil)
	}
	url, err := s.issueLink(ctx, Link{Kind: ResetLink, Email: email}, ResetLinkLifetime)
	if err != nil {
		return 0, err
	}
	err = s.Mailer().Send(ctx, mailer.Message{
		To:      email,
		Subject: "Reset your Stale password",
		Body: fmt.Sprintf(
			"Someone has asked to reset the password of %s on Stale. To choose a new one, open this link:\n\n%s\n\n"+
				"It works once, for an hour. If it was not you, ignore this mail, and your password stays as it is.\n",
			email, url,
		),
	})
	s.warnIf(err, "a link to reset a password was not mailed")
	if failed, ok := errors.AsType[*mailer.Error](err); ok && !failed.Permanent {
		return resetRetry, nil
	}
	return 0, nil
}

// FinishReset does what ResetPassword does, for whoever holds a mailed link, and signs them in.
func (s *Service) FinishReset(ctx context.Context, token, password string, client Client) (SignedIn, error) {
	link, err := s.Link(ctx, ResetLink, token)
	if err != nil {
		return SignedIn{}, err
	}
	user, err := s.store.UserWithPassword(ctx, link.Email)
	if err != nil {
		return SignedIn{}, refuseAs(err, ErrNoRecord, ResetLink.errSpent())
	}
	hash, err := s.passwords.hash(ctx, password, user.Email)
	if err != nil {
		return SignedIn{}, err
	}
	const note = "Reset their password by mail, and ended all sessions."
	err = s.changeAccount(ctx, user, false, note, func(ctx context.Context) error {
		if err := s.useUp(ctx, link); err != nil {
			return err
		}
		return s.handBack(ctx, user, hash)
	})
	if err != nil {
		return SignedIn{}, err
	}
	user.PasswordHash = hash
	return s.startSession(ctx, user, ByPassword, client)
}
