package access

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"stale/memory"
	"stale/memory/mailer"
)

// MailsPerPerson is how many invitations and tests one person may have mailed in an AttemptWindow.
const MailsPerPerson = 100

// Mailer is the operator's mail server, or nil if there is none.
func (s *Service) Mailer() *mailer.Server { return s.options.Mailer }

// PageURL returns the address of one of a workspace's pages.
func (s *Service) PageURL(slug, page string) string { return s.options.BaseURL + "/w/" + slug + page }

// MailFor sends a message that a person has asked for, at once. A refusal says why it did not go.
func (s *Service) MailFor(ctx context.Context, caller memory.Caller, message mailer.Message) error {
	within, err := s.countAttempt(ctx, limit{"mail " + caller.Source, MailsPerPerson})
	if err != nil {
		return err
	}
	if !within {
		return memory.Errorf(
			memory.TooMany, "You have sent a lot of mail. Wait %.0f minutes.", AttemptWindow.Minutes(),
		)
	}
	err = s.Mailer().Send(ctx, message)
	if failed, ok := errors.AsType[*mailer.Error](err); ok {
		s.warnIf(err, "a mail was not sent")
		return memory.Errorf(memory.Conflict, "%s", failed.Reason)
	}
	return err
}

// Invitation is a link that was just made, and what became of the mail that holds it.
type Invitation struct {
	Email, URL string
	Mailed     bool
	// Failure says why it was not mailed. It is empty if there is no mail server.
	Failure string
}

// SendInvitation is Invite, and mails the link if there is a mail server. The link works even if the mail fails.
func (s *Service) SendInvitation(
	ctx context.Context, caller memory.Caller, email string, role memory.Role,
) (Invitation, error) {
	url, err := s.Invite(ctx, caller, email, role)
	if err != nil {
		return Invitation{}, err
	}
	invitation := Invitation{Email: strings.ToLower(strings.TrimSpace(email)), URL: url}
	if s.Mailer() == nil {
		return invitation, nil
	}
	// The workspace goes by its short name, since its name is free text that could pass for Stale's words.
	err = s.MailFor(ctx, caller, mailer.Message{
		To:      invitation.Email,
		Subject: "Join " + caller.Slug + " on Stale",
		Body: fmt.Sprintf(
			"%s has invited you to be %s of the workspace %s on Stale.\n\n%s\n\n"+
				"The link works once, for seven days. If you did not expect it, you can ignore this mail.\n",
			caller.Name, withArticle(role), caller.Slug, url,
		),
	})
	invitation.Mailed = err == nil
	if refusal, ok := errors.AsType[*memory.Error](err); ok {
		invitation.Failure = refusal.Message
		return invitation, nil
	}
	return invitation, err
}
