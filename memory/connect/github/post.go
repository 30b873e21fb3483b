package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"stale/memory/connect"
)

type repository struct {
	ID    int64   `json:"id"`
	Name  string  `json:"full_name"`
	URL   string  `json:"html_url"`
	Owner account `json:"owner"`
}

// site is the scheme and host of the repository's pages.
func (r repository) site() url.URL {
	address, err := url.Parse(r.URL)
	if err != nil {
		return url.URL{}
	}
	return url.URL{Scheme: address.Scheme, Host: address.Host}
}

func (r repository) place() connect.Place {
	return connect.Place{ID: fmt.Sprintf("%s/%d", r.site().Host, r.ID), Name: r.Name, URL: r.URL}
}

// kind is a sort of post. Each has ids of its own.
type kind string

const (
	// topic is an issue, a pull request or a discussion. It goes by its number, since a pull request has another id as an issue.
	topic             kind = "topic"
	comment           kind = "comment"
	review            kind = "review"
	reviewComment     kind = "review-comment"
	discussionComment kind = "discussion-comment"
)

type post struct {
	ID          int64     `json:"id"`
	NodeID      string    `json:"node_id"`
	Number      int64     `json:"number"`
	IssueURL    string    `json:"issue_url"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	URL         string    `json:"html_url"`
	User        account   `json:"user"`
	Association string    `json:"author_association"`
	App         *struct{} `json:"performed_via_github_app"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
	SubmittedAt time.Time `json:"submitted_at"`
}

// edit is the last change to a title or a body, and is zero if there was none.
type edit struct {
	at      time.Time
	by      account
	deletes bool
}

// reader turns the posts of one repository into common messages.
type reader struct {
	session    *connect.Session
	repository repository
}

func (r reader) id(postKind kind, id int64) string {
	return fmt.Sprintf("%s/%s/%d", r.repository.place().ID, postKind, id)
}

func (r reader) message(ctx context.Context, postKind kind, p *post, change edit) (connect.Message, error) {
	id := p.ID
	if postKind == topic {
		id = p.Number
	}
	author, err := r.responsibleAuthor(ctx, p, change)
	m := connect.Message{
		ID: r.id(postKind, id), Place: r.repository.place(), Author: author, URL: p.URL,
		SentAt: cmp.Or(p.SubmittedAt, p.CreatedAt), EditedAt: change.at, Deleted: change.deletes,
	}
	// Times are in whole seconds, and an edit must still come after its post.
	if !m.EditedAt.IsZero() && !m.EditedAt.After(m.SentAt) {
		m.EditedAt = m.SentAt.Add(time.Microsecond)
	}
	return m, err
}

// addTitle keeps a title apart from its body, or a member's new title would vouch for an outsider's edit of the body.
func (r reader) addTitle(ctx context.Context, batch *connect.Batch, p *post, change edit) error {
	m, err := r.message(ctx, topic, p, change)
	m.ID += "/title"
	if !m.Deleted {
		m.Text = p.Title
	}
	if err == nil && p.Title != "" {
		batch.Messages = append(batch.Messages, m)
	}
	return err
}

func (r reader) addBody(ctx context.Context, batch *connect.Batch, postKind kind, p *post, change edit) error {
	m, err := r.message(ctx, postKind, p, change)
	if err != nil {
		return err
	}
	var quoted string
	m.Text, quoted = splitQuotes(p.Body)
	return batch.AddWithParts(ctx, r.session, m, append(connect.Quotes(m.Author, quoted), r.uploads(ctx, m)...))
}

const maxUploads = 10

var upload = regexp.MustCompile(`\]\((https?://[^/\s]+)(/user-attachments/files/(\d+)/[^/\s()?#]+)\)`)

// uploads finds the documents attached to a message's own words. They are not at the API's address, so no token goes with them.
func (r reader) uploads(ctx context.Context, m connect.Message) (parts []connect.Part) {
	site := r.repository.site()
	for _, link := range upload.FindAllStringSubmatch(m.Text, maxUploads) {
		name, err := url.PathUnescape(path.Base(link[2]))
		if err != nil || link[1] != site.String() {
			continue
		}
		fetch := func() ([]byte, error) { return r.download(ctx, link[1], link[2]) }
		file := &connect.RemoteFile{Name: name, Fetch: fetch}
		parts = append(parts, connect.Part{Key: link[3], Author: m.Author, File: file})
	}
	return parts
}

func (r reader) download(ctx context.Context, site, target string) ([]byte, error) {
	answer, err := r.session.API(site, nil).Do(ctx, http.MethodGet, target, "", nil)
	isSignInPage := err == nil && strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html")
	if isSignInPage || connect.HasStatus(err, http.StatusNotFound) {
		return nil, connect.Unreadable("GitHub shows a private repository's files only to a signed-in browser.")
	}
	if err != nil {
		return nil, err
	}
	return answer.Body, nil
}
