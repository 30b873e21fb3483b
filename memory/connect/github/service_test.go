package github_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/github"
)

const (
	secret, token = "webhook-secret", "an-access-token"

	ana      = `{"id":1,"login":"ana","type":"User"}`
	ben      = `{"id":2,"login":"ben","type":"User"}`
	outsider = `{"id":3,"login":"outsider","type":"User"}`
	bot      = `{"id":4,"login":"tidy[bot]","type":"Bot"}`
	hidden   = `{"id":5,"login":"Hidden","type":"User"}`
)

// stored is a post by ana in one of the repository's lists, and what GraphQL says of it.
type stored struct {
	list, title, body, history string
	created, updated           time.Time
}

// service stands in for an Enterprise Server with the repository acme/shop, where ben is a collaborator.
type service struct {
	*connecttest.Rig

	t     *testing.T
	url   string
	now   time.Time
	place connect.Place

	mu           sync.Mutex
	repositoryID int
	posts        []*stored
	// faults holds what happens to the coming requests for a list or to GraphQL, nil being nothing.
	faults []http.HandlerFunc
}

func newService(t *testing.T) *service {
	s, mux := &service{t: t, now: time.Unix(1_800_000_000, 0).UTC(), repositoryID: 7}, http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.place = connect.Place{ID: server.Listener.Addr().String() + "/7", Name: "acme/shop", URL: s.url + "/acme/shop"}
	handle := func(pattern string, faulty bool, answer func(http.ResponseWriter, *http.Request) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if (r.Header.Get("Authorization") == "Bearer "+token) != strings.HasPrefix(r.URL.Path, "/api/") {
				t.Errorf("the token belongs with the API alone, and %s has %q", r.URL, r.Header.Get("Authorization"))
			}
			var fault http.HandlerFunc
			if faulty && len(s.faults) > 0 {
				fault, s.faults = s.faults[0], s.faults[1:]
			}
			if fault != nil {
				fault(w, r)
			} else {
				_, _ = io.WriteString(w, answer(w, r))
			}
		})
	}
	fixed := func(text string) func(http.ResponseWriter, *http.Request) string {
		return func(http.ResponseWriter, *http.Request) string { return text }
	}
	handle("GET /api/v3/user", true, fixed(ana))
	handle(
		"GET /api/v3/user/repos", false,
		func(http.ResponseWriter, *http.Request) string { return "[" + s.repository() + "]" },
	)
	handle("GET /api/v3/repos/acme/shop", false, func(http.ResponseWriter, *http.Request) string { return s.repository() })
	handle("GET /api/v3/repos/acme/shop/collaborators/ben", false, fixed(""))
	mux.Handle("GET /api/v3/repos/acme/shop/collaborators/", http.NotFoundHandler())
	mux.Handle(
		"GET /api/v3/repos/acme/old-name",
		http.RedirectHandler("/api/v3/repos/acme/shop", http.StatusMovedPermanently),
	)
	handle("GET /api/v3/repos/acme/shop/{list...}", true, s.list)
	handle("GET /api/v3/repositories/7/{list...}", true, s.list)
	handle("POST /api/graphql", true, s.histories)
	handle("GET /user-attachments/files/1/", false, fixed("Net 30"))
	s.configure(token)
	return s
}

func (s *service) configure(token string) {
	s.Rig = connecttest.New(
		s.t, github.Connector{},
		connect.Values{"secret": secret, "token": token, "members": "cy, @hidden", "api_url": s.url + "/api/v3"},
	)
	s.Now = func() time.Time { return s.now }
}

func (s *service) repository() string {
	return fmt.Sprintf(
		`{"id":%d,"full_name":"acme/shop","html_url":"%s/acme/shop","owner":{"id":99}}`, s.repositoryID, s.url,
	)
}

// list pages by number, three at a time, so that a post which changes meanwhile shifts the others.
func (s *service) list(w http.ResponseWriter, r *http.Request) string {
	since, _ := time.Parse(time.RFC3339, r.FormValue("since"))
	posts := slices.DeleteFunc(
		slices.Clone(s.posts),
		func(p *stored) bool { return p.list != r.PathValue("list") || p.updated.Before(since) },
	)
	slices.SortStableFunc(posts, func(a, b *stored) int { return a.updated.Compare(b.updated) })
	if r.FormValue("direction") == "desc" {
		slices.Reverse(posts)
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	posts = posts[min(page*3, len(posts)):]
	if len(posts) > 3 {
		r.Form.Set("page", strconv.Itoa(page+1))
		w.Header().Set(
			"Link",
			fmt.Sprintf(
				`<%[1]s/first>; rel="first", <%[1]s/api/v3/repositories/7/%s?%s>; rel="next"`, s.url,
				r.PathValue("list"), r.Form.Encode(),
			),
		)
	}
	var items []string
	parent := map[string]string{"issues/comments": s.url + "/api/v3/repos/acme/shop/issues/1"}[r.PathValue("list")]
	for _, p := range posts[:min(len(posts), 3)] {
		items = append(
			items,
			fmt.Sprintf(
				`{"id":%d,"number":%[1]d,"node_id":"%[1]d","title":%q,"body":%s,"user":%s,"author_association":"MEMBER","created_at":%q,"updated_at":%q,"issue_url":%q}`,
				slices.Index(s.posts, p)+1,
				p.title,
				p.body,
				ana,
				p.created.Format(time.RFC3339),
				p.updated.Format(time.RFC3339),
				parent,
			),
		)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (s *service) histories(_ http.ResponseWriter, r *http.Request) string {
	var request struct {
		Variables struct {
			IDs []string `json:"ids"`
		} `json:"variables"`
	}
	if body, err := io.ReadAll(r.Body); err != nil || connect.Decode(body, &request) != nil {
		s.t.Error("the GraphQL request is not JSON")
	}
	var nodes []string
	for _, id := range request.Variables.IDs {
		number, _ := strconv.Atoi(id)
		nodes = append(nodes, cmp.Or(s.posts[number-1].history, `{"lastEditedAt":null,"editor":null}`))
	}
	return `{"data":{"nodes":[` + strings.Join(nodes, ",") + `]}}`
}

func (s *service) add(list, body string, ago time.Duration) *stored {
	p := &stored{list: list, body: strconv.Quote(body), created: s.now.Add(-ago), updated: s.now.Add(-ago)}
	s.posts = append(s.posts, p)
	return p
}

func signed(key, event, body string) http.Header {
	return http.Header{"X-Github-Event": {event}, "X-Hub-Signature-256": {"sha256=" + connecttest.HexSignature(key, body)}}
}

// post is a member's, unless its fields say otherwise.
func post(fields string) string {
	return `{"id":1,"number":1,"body":"Net 30","user":` + ana + `,"author_association":"MEMBER","created_at":"2027-01-15T07:00:00Z","updated_at":"2027-01-15T07:30:00Z"` + fields + `}`
}

func (s *service) payload(action, sender, fields string) string {
	return fmt.Sprintf(`{"action":%q,"sender":%s,"repository":%s,%s}`, action, sender, s.repository(), fields)
}

func (s *service) deliver(event, action, sender, fields string) connect.Batch {
	s.t.Helper()
	body := s.payload(action, sender, fields)
	_, batch, err := s.Deliver(signed(secret, event, body), []byte(body))
	require.NoError(s.t, err)
	return batch
}

func (s *service) comment(action, sender, fields string) []string {
	s.t.Helper()
	return connecttest.Lines(s.deliver("issue_comment", action, sender, `"issue":{},"comment":`+post(fields)).Messages)
}
