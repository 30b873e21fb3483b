package email

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"

	"stale/memory/connect"
	"stale/memory/ingest/confine"
	"stale/memory/ingest/files"
	"stale/memory/ingest/mailtext"
)

// addMail puts a mail in the batch: the sender's own words, and apart from them whatever they passed on.
func addMail(ctx context.Context, session *connect.Session, batch *connect.Batch, raw []byte, arrived time.Time) error {
	header, err := files.MailHeader(raw)
	if err != nil {
		return connect.Unreadable("%s", err)
	}
	subject, _ := header.Subject()
	document, err := files.Reader{}.Read(ctx, "mail.eml", raw)
	if errors.Is(err, confine.ErrStart) {
		return err
	}
	if err != nil {
		return cmp.Or(ctx.Err(), connect.Unreadable("The mail %.80q could not be read. %s", subject, err))
	}
	author, verified := identify(session.Values, header, document.Author)
	own := connect.Message{
		ID:     fingerprint(author, header, document),
		Author: author,
		SentAt: sentAt(document.SentAt, arrived, verified),
	}
	own.Place, err = thread(ctx, session, batch, header, own)
	if err != nil {
		return err
	}
	text := document.Text
	answers := files.RepeatsSubject(header)
	if answers && strings.TrimSpace(subject) != "" {
		// The subject is the earlier writer's, and already names the place. A line of space follows it.
		_, text, _ = strings.Cut(text, "\n")
		_, text, _ = strings.Cut(text, "\n")
	}
	split := mailtext.Split(text, subject, answers)
	passed := connect.Message{
		ID:     own.ID + "/passed-on",
		Place:  own.Place,
		Author: connect.PassedOn(author),
		SentAt: own.SentAt,
		Text:   split.PassedOn,
	}
	if !author.Team {
		passed.Author.Domain = author.Domain
	}
	// Nothing says whether a file was added by the sender or came with what they pass on.
	own.Text = split.Own
	if split.Forwards || passed.Text != "" || slices.ContainsFunc(document.Attachments, isMail) {
		passed.Attachments = document.Attachments
	} else {
		own.Attachments = document.Attachments
	}
	for _, message := range []connect.Message{own, passed} {
		if message.Text != "" || len(message.Attachments) > 0 {
			batch.Messages = append(batch.Messages, message)
		}
	}
	return nil
}

// isMail reports whether an attachment is a mail, whatever its file name.
func isMail(file files.Attachment) bool {
	header, err := files.MailHeader(file.Data)
	return err == nil && header.Has("From")
}

// fingerprint is the same by any route and under any UID. The sender chooses Message-ID, so that alone
// would let one mail replace another. Here two mails share an id only if the same author said the same.
func fingerprint(author connect.Author, header mail.Header, document files.Document) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(
		hash, "%q %q %q %q %q", author.ID, document.ExternalID, header.Get("Date"), header.Get("Subject"),
		document.Text,
	)
	for _, file := range document.Attachments {
		_, _ = fmt.Fprintf(hash, " %q %x", file.Name, sha256.Sum256(file.Data))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// sentAt believes only a verified sender's date, and none in the future, which would outrank every later mail.
func sentAt(claimed, arrived time.Time, verified bool) time.Time {
	switch {
	case claimed.Unix() <= 0:
		return arrived
	case verified && claimed.Before(arrived):
		return claimed
	}
	return arrived.In(claimed.Location())
}

// thread names a conversation after its first mail. Anyone can cite that mail, so outsiders are in
// a place of their own: they cannot join the team's, redirect it, or bring a quarantine on it.
func thread(
	ctx context.Context, session *connect.Session, batch *connect.Batch, header mail.Header, message connect.Message,
) (connect.Place, error) {
	id, _ := header.MessageID()
	references, _ := header.MsgIDList("References")
	parents, _ := header.MsgIDList("In-Reply-To")
	earlier := slices.Concat(references, parents)
	subject, _ := header.Subject()
	name := cmp.Or(strings.Join(strings.Fields(subject), " "), "Mail with no subject")
	root := digest(cmp.Or(cmp.Or(earlier...), id, message.ID))
	if !message.Author.Team {
		return connect.Place{ID: "outside/" + root, Name: name}, nil
	}
	if len(earlier) > 0 {
		// Some programs cite only the mail that they answer, so each answer's thread is noted.
		noted, err := session.ReadNote(ctx, root)
		if err != nil {
			return connect.Place{}, err
		}
		root = cmp.Or(batch.Notes[root], noted, root)
		if id != "" {
			batch.SetNote(digest(id), root)
		}
	}
	return connect.Place{ID: "team/" + root, Name: name}, nil
}

func digest(messageID string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(messageID))) }
