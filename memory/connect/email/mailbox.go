package email

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"stale/memory/connect"
)

const (
	maxMail = connect.MaxAnswer
	// A page ends at whichever of these it reaches first.
	pageMails = 100
	pageBytes = maxMail / 2
)

func (c Connector) Test(ctx context.Context, session *connect.Session) (string, error) {
	return session.Values[userField], c.visit(ctx, session, func(*imapclient.Client) error { return nil })
}

func (c Connector) Places(ctx context.Context, session *connect.Session, _ string) (places []connect.Place, next string, err error) {
	err = c.visit(ctx, session, func(client *imapclient.Client) error {
		mailboxes, err := client.List("", "*", nil).Collect()
		for _, mailbox := range mailboxes {
			if !slices.Contains(mailbox.Attrs, imap.MailboxAttrNoSelect) {
				places = append(places, connect.Place{ID: mailbox.Mailbox, Name: mailbox.Mailbox})
			}
		}
		return err
	})
	return places, "", err
}

// position is how far a mailbox has been read. A UID means nothing in another mailbox, or under another UIDVALIDITY.
type position struct {
	mailbox  string
	validity uint32
	highest  imap.UID
}

const positionFormat = "%q %d %d"

func (p position) String() string {
	return fmt.Sprintf(positionFormat, p.mailbox, p.validity, p.highest)
}

func (p position) resume(cursor string) position {
	var last position
	if _, err := fmt.Sscanf(cursor, positionFormat, &last.mailbox, &last.validity, &last.highest); err == nil && last.mailbox == p.mailbox && last.validity == p.validity {
		return last
	}
	return p
}

func (c Connector) Pull(ctx context.Context, session *connect.Session, place connect.Place, cursor string) (page connect.Page, err error) {
	err = c.visit(ctx, session, func(client *imapclient.Client) error {
		selected, err := client.Select(place.ID, &imap.SelectOptions{ReadOnly: true}).Wait()
		if err != nil {
			return fmt.Errorf("could not open the mailbox: %w", err)
		}
		at := position{mailbox: session.Values[userField] + "@" + session.Values[serverField] + "/" + place.ID, validity: selected.UIDValidity}.resume(cursor)
		waiting, err := uidsAfter(client, at.highest)
		if err != nil {
			return err
		}
		for count, size := 0, 0; len(waiting) > 0 && count < pageMails && size < pageBytes; count++ {
			at.highest, waiting = waiting[0], waiting[1:]
			read, err := fetch(ctx, session, client, at.highest, &page.Batch)
			if _, unreadable := errors.AsType[*connect.UnreadableError](err); unreadable || refused(err) {
				page.Skipped = append(page.Skipped, fmt.Sprintf("%s, UID %d: %s", place.Name, at.highest, err))
			} else if err != nil {
				return err
			}
			size += read
		}
		page.Cursor, page.More = at.String(), len(waiting) > 0
		return nil
	})
	return page, err
}

func uidsAfter(client *imapclient.Client, highest imap.UID) ([]imap.UID, error) {
	found, err := client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{{{Start: max(highest+1, highest)}}}, NotFlag: []imap.Flag{imap.FlagDraft}}, nil).Wait()
	if err != nil {
		return nil, err
	}
	// The range N:* holds the last mail even when its UID is below N.
	uids := slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return uid <= highest })
	slices.Sort(uids)
	return uids, nil
}

// fetch adds one mail, unless it has gone since the search, and returns its size.
func fetch(ctx context.Context, session *connect.Session, client *imapclient.Client, uid imap.UID, batch *connect.Batch) (int, error) {
	section := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: maxMail + 1}}
	mails, err := client.Fetch(imap.UIDSetNum(uid), &imap.FetchOptions{UID: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{section}}).Collect()
	if err != nil || len(mails) == 0 {
		return 0, err
	}
	if len(mails[0].BodySection) == 0 {
		return 0, errors.New("the server answered without the mail's text")
	}
	raw := mails[0].BodySection[0].Bytes
	if len(raw) > maxMail {
		return len(raw), connect.Unreadable("The mail is over %d MB. Upload the part that matters.", maxMail>>20)
	}
	return len(raw), add(ctx, session, batch, raw, cmp.Or(mails[0].InternalDate, session.Now()))
}
