package email

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"stale/memory/connect"
)

const (
	maxMail = connect.MaxAnswer
	// A page ends at whichever of these it reaches first.
	pageMails = 100
	pageBytes = maxMail / 2
	// maxWithheld is how many refused mails a pull goes on past.
	maxWithheld = 100
)

func (c Connector) Test(ctx context.Context, session *connect.Session) (string, error) {
	return session.Values[userField], c.withClient(ctx, session, func(*imapclient.Client) error { return nil })
}

func (c Connector) Places(
	ctx context.Context, session *connect.Session, _ string,
) (places []connect.Place, next string, err error) {
	err = c.withClient(ctx, session, func(client *imapclient.Client) error {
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
	// withheld are the mails up to highest that the server has refused so far, in order.
	withheld []imap.UID
}

const positionFormat = "%q %d %d"

func (p position) String() string {
	cursor := fmt.Sprintf(positionFormat, p.mailbox, p.validity, p.highest)
	for _, uid := range p.withheld {
		cursor += fmt.Sprintf(" %d", uid)
	}
	return cursor
}

func (p position) resume(cursor string) position {
	var last position
	rest := strings.NewReader(cursor)
	_, err := fmt.Fscanf(rest, positionFormat, &last.mailbox, &last.validity, &last.highest)
	if err != nil || last.mailbox != p.mailbox || last.validity != p.validity {
		return p
	}
	for {
		var uid imap.UID
		if _, err := fmt.Fscan(rest, &uid); err != nil {
			return last
		}
		last.withheld = append(last.withheld, uid)
	}
}

// unread lists the mails that were withheld and are still there, and then the new ones.
func (p position) unread(client *imapclient.Client) ([]imap.UID, error) {
	after := p.highest
	if len(p.withheld) > 0 {
		after = p.withheld[0] - 1
	}
	uids, err := uidsAfter(client, after)
	wasRead := func(uid imap.UID) bool { return uid <= p.highest && !slices.Contains(p.withheld, uid) }
	return slices.DeleteFunc(uids, wasRead), err
}

func (c Connector) Pull(
	ctx context.Context, session *connect.Session, place connect.Place, cursor string,
) (page connect.Page, err error) {
	err = c.withClient(ctx, session, func(client *imapclient.Client) error {
		selected, err := client.Select(place.ID, &imap.SelectOptions{ReadOnly: true}).Wait()
		if refused(err) {
			return connect.Failed(err, "The server would not open the mailbox. If it was renamed, pick it again.")
		}
		if err != nil {
			return err
		}
		mailbox := session.Values[userField] + "@" + session.Values[serverField] + "/" + place.ID
		at := position{mailbox: mailbox, validity: selected.UIDValidity}.resume(cursor)
		page, err = readPage(ctx, session, client, place, at)
		return err
	})
	return page, err
}

// readPage goes on past a mail that the server refuses, and asks for it again in each later page.
// A refusal does not say whether it is temporary.
func readPage(
	ctx context.Context, session *connect.Session, client *imapclient.Client, place connect.Place, from position,
) (page connect.Page, err error) {
	waiting, err := from.unread(client)
	if err != nil {
		return page, err
	}
	at := from
	at.withheld = nil
	var refusal error
	var count, size int
	for len(waiting) > 0 && count < pageMails && size < pageBytes && len(at.withheld) < maxWithheld {
		uid := waiting[0]
		waiting = waiting[1:]
		at.highest = max(at.highest, uid)
		read, err := fetch(ctx, session, client, uid, &page.Batch)
		if refused(err) {
			refusal = err
			at.withheld = append(at.withheld, uid)
			continue
		}
		if _, unreadable := errors.AsType[*connect.UnreadableError](err); unreadable {
			page.Skipped = append(page.Skipped, fmt.Sprintf("%s, UID %d: %s", place.Name, uid, err))
		} else if err != nil {
			return page, err
		}
		count++
		size += read
	}
	for _, uid := range waiting {
		if uid <= from.highest {
			at.withheld = append(at.withheld, uid)
		}
	}
	page.Cursor = at.String()
	if refusal != nil && page.Cursor == from.String() {
		return page, connect.Failed(refusal, "The server keeps refusing to hand over a mail (UID %d). "+
			"Stale asks again at each pull, until it is moved out of the mailbox.", at.withheld[0])
	}
	page.More = len(waiting) > 0 || refusal != nil
	return page, nil
}

func uidsAfter(client *imapclient.Client, highest imap.UID) ([]imap.UID, error) {
	criteria := &imap.SearchCriteria{
		UID:     []imap.UIDSet{{{Start: max(highest+1, highest)}}},
		NotFlag: []imap.Flag{imap.FlagDraft},
	}
	found, err := client.UIDSearch(criteria, nil).Wait()
	if err != nil {
		return nil, err
	}
	// The range N:* holds the last mail even when its UID is below N.
	uids := slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return uid <= highest })
	slices.Sort(uids)
	return uids, nil
}

// fetch adds one mail, unless it has gone since the search, and returns its size.
func fetch(
	ctx context.Context, session *connect.Session, client *imapclient.Client, uid imap.UID, batch *connect.Batch,
) (int, error) {
	section := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: maxMail + 1}}
	options := &imap.FetchOptions{UID: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{section}}
	mails, err := client.Fetch(imap.UIDSetNum(uid), options).Collect()
	if err != nil || len(mails) == 0 {
		return 0, err
	}
	if len(mails[0].BodySection) == 0 {
		return 0, connect.Failed(nil, "The server answered without the mail's text.")
	}
	raw := mails[0].BodySection[0].Bytes
	if len(raw) > maxMail {
		return len(raw), connect.Unreadable("The mail is over %d MB. Upload the part that matters.", maxMail>>20)
	}
	return len(raw), addMail(ctx, session, batch, raw, cmp.Or(mails[0].InternalDate, session.Now()))
}
