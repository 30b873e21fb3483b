package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/mailer"
	"stale/memory/recall"
)

// newsMail leaves out each item's text. A stranger may have written it, and would then speak from Stale's own address.
func newsMail(workspace, settingsURL string, sections []memory.NewsSection) mailer.Message {
	var body strings.Builder
	for _, section := range sections {
		fmt.Fprintf(&body, "%s: %s\n\n", heading(section), section.URL)
		for _, item := range section.Items {
			switch {
			case item.Finding != "":
				fmt.Fprintf(&body, "- %s\n  %s\n  %s\n", item.Why, item.Finding, item.URL)
			case item.Why != "":
				fmt.Fprintf(&body, "- %s\n  %s\n", item.Why, item.URL)
			default:
				fmt.Fprintf(&body, "- %s\n", item.URL)
			}
		}
		if more := section.Total - len(section.Items); more > 0 {
			fmt.Fprintf(&body, "- and %s more\n", humanize.Comma(int64(more)))
		}
		body.WriteString("\n")
	}
	fmt.Fprintf(&body, "To change or stop these mails: %s\n", settingsURL)
	subject := heading(sections[0]) + " in " + workspace
	if len(sections) > 1 {
		subject += ", and more"
	}
	return mailer.Message{Subject: subject, Body: body.String()}
}

func (s *Service) mailBatch(ctx context.Context, target Target, batch Batch) *failure {
	var message mailer.Message
	if err := json.Unmarshal(batch.Body, &message); err != nil {
		return &failure{reason: "The stored message cannot be read."}
	}
	message.ID = batch.ID
	message.To = target.Host
	return s.mail(ctx, message)
}

// mail logs only the reason, since the server's own words may name a recipient whom an erasure must be able to remove.
func (s *Service) mail(ctx context.Context, message mailer.Message) *failure {
	refusal, refused := errors.AsType[*mailer.Error](s.access.Mailer().Send(ctx, message))
	if !refused {
		return nil
	}
	s.log.WarnContext(ctx, "a mail was not sent", "cause", refusal.Reason)
	failed := &failure{reason: refusal.Reason}
	if refusal.Permanent {
		failed.retryAfter = MaxBackoff
	}
	return failed
}

// NoticeMail asks for approved recall notices to be mailed to their recipients.
type NoticeMail struct {
	ReplyTo string `json:"reply_to" max:"254"`
}

// MailNotices has each notice that is approved from now on mailed to its recipient. Remove stops that.
func (s *Service) MailNotices(ctx context.Context, caller memory.Caller, in NoticeMail) error {
	if err := cmp.Or(access.RequireAdmin(caller), s.requireMail(), memory.CheckFields(in)); err != nil {
		return err
	}
	addresses, err := memory.ParseAddresses(in.ReplyTo)
	if err != nil || len(addresses) != 1 {
		return memory.FieldErrorf(memory.Invalid, "reply_to", "Give one address, such as quality@example.com.")
	}
	return s.add(ctx, caller, Target{
		ID: memory.NewID("ntf"), WorkspaceID: caller.WorkspaceID, Kind: Recipients, Name: "Recall notices by mail",
		Host: addresses[0].Address, Topics: []memory.Topic{memory.TopicNotice},
	})
}

// noticeMails returns a delivery for each address of a notice's recipient.
func (s *Service) noticeMails(target Target, out *recall.OutgoingNotice) (deliveries []delivery) {
	n := out.Notice
	addresses, _ := memory.ParseAddresses(n.Email)
	for i, address := range addresses {
		message := mailer.Message{
			ID: fmt.Sprintf("%s.%d", out.MessageID, i), To: address.Address, ToName: excerpt(n.Name),
			ReplyTo: target.Host, Subject: n.Wording.Subject, Body: n.Wording.Body,
		}
		// An edit of the addresses needs a new approval, so their order names them.
		deliveries = append(deliveries, delivery{
			id:   fmt.Sprintf("mail/%d", i),
			send: func(ctx context.Context) *failure { return s.mail(ctx, message) },
		})
	}
	return deliveries
}
