package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// overlap catches writes that GitHub's lists show late.
const overlap = 10 * time.Minute

// listings are read newest first. A post that changes meanwhile then pushes the others back, and
// they repeat; oldest first, it would pull one forward on to a page that was already read.
var listings = []struct {
	postKind kind
	path     string
}{
	{topic, "/issues?state=all&"},
	{comment, "/issues/comments?"},
	{reviewComment, "/pulls/comments?"},
}

// position is a place's cursor. A pass reads each listing back to Since.
type position struct {
	Since time.Time `json:"since,omitzero"`
	// Started is zero between passes.
	Started time.Time `json:"started,omitzero"`
	Listing int       `json:"listing,omitzero"`
	Next    string    `json:"next,omitzero"`
	// Turn changes the cursor even when the same page is read again to fetch more of its files.
	Turn int `json:"turn,omitzero"`
}

func (Connector) Pull(
	ctx context.Context, session *connect.Session, place connect.Place, cursor string,
) (page connect.Page, err error) {
	var at position
	if err := connect.Decode([]byte(cmp.Or(cursor, "{}")), &at); err != nil {
		return page, err
	}
	at.Started = cmp.Or(at.Started, session.Now())
	at.Turn++
	r, err := open(ctx, session, place)
	if err != nil {
		return page, err
	}
	if err := r.pullPage(ctx, &page.Batch, &at); err != nil {
		return connect.Page{}, err
	}
	page.More = at.Listing < len(listings)
	if !page.More {
		at = position{Since: at.Started.Add(-overlap)}
	}
	encoded, err := json.Marshal(at)
	page.Cursor = string(encoded)
	return page, err
}

// open checks the id behind the name. After a rename someone else can take the name, and is the OWNER there.
func open(ctx context.Context, session *connect.Session, place connect.Place) (reader, error) {
	return connect.Cached(session, "repository "+place.ID, func() (reader, error) {
		r := reader{session: session}
		_, err := get(ctx, session, "/repos/"+place.Name, &r.repository)
		if connect.HasStatus(err, http.StatusNotFound) || err == nil && r.repository.place().ID != place.ID {
			err = connect.Failed(nil,
				"The token no longer reaches the repository that was picked as %s. Give it access, or pick again.", place.Name)
		}
		return r, err
	})
}

func (r reader) pullPage(ctx context.Context, batch *connect.Batch, at *position) error {
	listing := listings[at.Listing]
	first := "/repos/" + r.repository.Name + listing.path + "per_page=100&sort=updated&direction=desc"
	if !at.Since.IsZero() {
		first += "&since=" + at.Since.UTC().Format(time.RFC3339)
	}
	var items []jsontext.Value
	next, err := get(ctx, r.session, cmp.Or(at.Next, first), &items)
	switch {
	case at.Next != "" && connect.HasStatus(err, http.StatusUnprocessableEntity):
		// GitHub pages some lists only so far. Asking again would get no further.
		batch.Skipped = append(
			batch.Skipped,
			fmt.Sprintf("GitHub does not list the oldest of the %ss in %s.", listing.postKind, r.repository.Name),
		)
	case connect.HasStatus(err, http.StatusGone):
		// The repository has issues turned off.
	case err != nil:
		return err
	}
	var posts []*post
	for _, raw := range items {
		p := new(post)
		if connect.Decode(raw, p) == nil && p.ID != 0 {
			posts = append(posts, p)
		} else {
			batch.Skipped = append(batch.Skipped, "A post in "+r.repository.Name+" is not in a form that Stale knows.")
		}
	}
	histories, err := r.histories(ctx, posts)
	if err != nil {
		return err
	}
	for _, p := range posts {
		if batch.IsFull() {
			return nil
		}
		title, body := p.edits(histories[p.NodeID])
		if err := cmp.Or(r.addTitle(ctx, batch, p, title), r.addBody(ctx, batch, listing.postKind, p, body)); err != nil {
			return err
		}
		if number, _ := strconv.ParseInt(path.Base(p.IssueURL), 10, 64); number != 0 {
			if err := r.noteComment(ctx, batch, number, r.id(listing.postKind, p.ID)); err != nil {
				return err
			}
		}
	}
	at.Next = next
	if next == "" {
		at.Listing++
	}
	return nil
}
