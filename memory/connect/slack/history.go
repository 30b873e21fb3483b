package slack

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

const (
	pageSize = "100"
	// History is ordered by when a message was first sent, so an edit or a reply shows only when its
	// message is read again. Each pass goes back by overlap, and one pass a day by sweepReach.
	overlap          = time.Hour
	deepPassInterval = 24 * time.Hour
	deepPassOverlap  = 14 * 24 * time.Hour
)

// position is a place's cursor. A pass reads from its start back to Oldest, and each page's threads before the next page.
type position struct {
	// Started is when the last pass began, and Swept when the last deep one did.
	Started time.Time `json:"started"`
	Swept   time.Time `json:"swept"`

	Oldest stamp `json:"oldest,omitzero"`
	// Latest is the oldest message read, from which the pass goes on if Page has expired. It is empty after the last page.
	Latest     stamp   `json:"latest,omitzero"`
	Page       string  `json:"page,omitzero"`
	Threads    []stamp `json:"threads,omitempty"`
	ThreadPage string  `json:"thread_page,omitzero"`
	// Turn changes the cursor even when the same page is read again to fetch more of its files.
	Turn int `json:"turn,omitzero"`
}

func (p *position) underWay() bool { return p.Latest != "" || len(p.Threads) > 0 }

func (p *position) begin(now time.Time) {
	next := position{Started: now, Swept: p.Swept, Latest: stampOf(now.Add(maxClockGap))}
	switch {
	case p.Started.IsZero():
		next.Swept = now
	case now.Sub(p.Swept) >= deepPassInterval:
		next.Swept = now
		next.Oldest = stampOf(p.Started.Add(-deepPassOverlap))
	default:
		next.Oldest = stampOf(p.Started.Add(-overlap))
	}
	*p = next
}

func (Connector) Pull(
	ctx context.Context, session *connect.Session, place connect.Place, cursor string,
) (page connect.Page, err error) {
	var at position
	if cursor != "" {
		if err := connect.Decode([]byte(cursor), &at); err != nil {
			return page, err
		}
	}
	if !at.underWay() {
		at.begin(session.Now())
	}
	r, err := newReader(ctx, session, webAPI{session}, place.ID)
	if err != nil {
		return page, err
	}
	if len(at.Threads) > 0 {
		err = r.pullThread(ctx, &page.Batch, &at)
	} else {
		err = r.pullHistory(ctx, &page.Batch, &at)
	}
	if err != nil {
		return connect.Page{}, err
	}
	at.Turn++
	encoded, err := json.Marshal(at)
	page.Cursor = string(encoded)
	page.More = at.underWay()
	return page, err
}

const expiredCursor refusal = "invalid_cursor"

func (r *reader) pullHistory(ctx context.Context, batch *connect.Batch, at *position) error {
	read, err := r.pullPage(
		ctx, batch, "conversations.history",
		url.Values{"oldest": {string(at.Oldest)}, "latest": {string(at.Latest)}, "cursor": {at.Page}},
	)
	if errors.Is(err, expiredCursor) && at.Page != "" {
		at.Page = ""
		return nil
	} else if read == nil {
		return err
	}
	for _, m := range read.messages {
		if m.ReplyCount > 0 {
			at.Threads = append(at.Threads, m.TS)
		}
		if m.TS != "" && m.TS.time().Before(at.Latest.time()) {
			at.Latest = m.TS
		}
	}
	at.Page = read.next
	if read.next == "" {
		at.Latest = ""
	}
	return nil
}

func (r *reader) pullThread(ctx context.Context, batch *connect.Batch, at *position) error {
	read, err := r.pullPage(
		ctx, batch, "conversations.replies", url.Values{"ts": {string(at.Threads[0])}, "cursor": {at.ThreadPage}},
	)
	switch {
	case errors.Is(err, expiredCursor) && at.ThreadPage != "":
		at.ThreadPage = ""
	case errors.Is(err, refusal("thread_not_found")), read != nil && read.next == "":
		at.Threads = at.Threads[1:]
		at.ThreadPage = ""
	case read == nil:
		return err
	default:
		at.ThreadPage = read.next
	}
	return nil
}

type pulled struct {
	messages []*message
	next     string
}

// pullPage returns nil with no error when the batch filled up with files, and the page is to be read again.
func (r *reader) pullPage(ctx context.Context, batch *connect.Batch, method string, query url.Values) (*pulled, error) {
	query.Set("channel", r.place.ID)
	query.Set("limit", pageSize)
	var list struct {
		Messages []jsontext.Value `json:"messages"`
	}
	next, err := webAPI{r.session}.call(ctx, method, query, &list)
	if err != nil {
		return nil, err
	}
	read := &pulled{next: next}
	for _, raw := range list.Messages {
		if batch.IsFull() {
			return nil, nil
		}
		m, err := r.addRaw(ctx, batch, raw)
		if err != nil {
			return nil, err
		}
		read.messages = append(read.messages, m)
	}
	return read, nil
}
