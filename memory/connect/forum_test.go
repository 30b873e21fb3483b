package connect_test

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/background"
	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/webhook"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/reports"
	"stale/memory/services"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// forum is the connector of a made-up service, which can do all that any service can.
type forum struct{}

const forumToken = "token-of-the-forum"

func (forum) Kind() connect.Kind {
	return connect.Kind{Type: "forum", Title: "Forum", Places: "boards", Fields: []connect.Field{
		{Name: connect.SecretField, Label: "Secret", Secret: true},
		{Name: "url", Label: "Address", Address: true, URL: true, ForPull: true},
		{Name: "token", Label: "Token", Secret: true, ForPull: true},
	}}
}

func (forum) Secret(delivery connect.Delivery) string { return string(delivery.Body) }

func (forum) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	if delivery.Header.Get("Secret") != session.Values[connect.SecretField] {
		return connect.Verification{}, connect.ErrUnsigned
	}
	return connect.Verification{}, nil
}

func forumGet(ctx context.Context, session *connect.Session, path string, into any) error {
	api := session.API(session.Values["url"], http.Header{"Token": {session.Values["token"]}})
	_, err := api.JSON(ctx, http.MethodGet, path, nil, into)
	return err
}

// Read takes the name of a board, and fetches its first page.
func (f forum) Read(ctx context.Context, session *connect.Session, delivery connect.Delivery) (connect.Batch, error) {
	switch board := strings.TrimRight(string(delivery.Body), "0123456789"); board {
	case "ping":
		return connect.Batch{}, nil
	case "nonsense":
		return connect.Batch{}, connect.Unreadable("This is nonsense, %s.", session.Values["token"])
	case "panic":
		panic("a bug in the connector")
	case "rotate":
		return connect.Batch{}, session.Rotate(ctx, "token", forumToken)
	case "heard":
		heard, err := session.LastHeard(ctx, "a0")
		return connect.Batch{Skipped: []string{fmt.Sprint("heard: ", !heard.IsZero())}}, err
	default:
		if !session.Follows(board) {
			return connect.Batch{}, nil
		}
		page, err := f.Pull(ctx, session, connect.Place{ID: board}, "")
		return page.Batch, err
	}
}

func (forum) Test(ctx context.Context, session *connect.Session) (account string, err error) {
	err = forumGet(ctx, session, "/me", &account)
	return account, err
}

func (forum) Places(_ context.Context, _ *connect.Session, cursor string) ([]connect.Place, string, error) {
	if cursor == "" {
		return []connect.Place{{ID: "a", Name: "Accounts"}}, "second", nil
	}
	return []connect.Place{{ID: "b", Name: "Billing"}}, "", nil
}

func (forum) Pull(
	ctx context.Context, session *connect.Session, place connect.Place, cursor string,
) (page connect.Page, err error) {
	err = forumGet(ctx, session, "/"+place.ID+"?from="+cmp.Or(cursor, "0"), &page)
	return page, err
}

// Import makes a page of each file.
func (forum) Import(_ context.Context, _ *connect.Session, archive fs.FS, cursor string) (connect.Page, error) {
	at, _ := strconv.Atoi(cursor)
	names, _ := fs.Glob(archive, "*")
	text, err := fs.ReadFile(archive, names[at])
	return connect.Page{
		Batch:  connect.Batch{Messages: []connect.Message{{ID: names[at], Text: string(text)}}},
		Cursor: strconv.Itoa(at + 1),
		More:   at+1 < len(names),
	}, err
}

// world is a workspace, and the forum's server.
type world struct {
	*memorytest.World

	service *connect.Service
	inbox   *ingest.Service
	people  *access.Service
	url     string

	mu sync.Mutex
	// posts is how many each board has, and asked lists the pages that were asked for.
	posts, pageSize int
	asked           []string
	// intercept may change a page, or answer in its place and return true.
	intercept func(w http.ResponseWriter, r *http.Request, page *connect.Page) bool
	failures  atomic.Int32
}

func newWorld(tb testing.TB) *world {
	stores := memorytest.NewStores(tb)
	w := &world{
		World:    &memorytest.World{Services: stores.Service(tb, services.Options{}), T: tb, Stores: stores},
		posts:    5,
		pageSize: 2,
	}
	w.inbox, w.people = stores.Inbox(tb, w.Services, ingest.Options{}), access.New(
		stores.Ledger, w.Services, access.Options{CheapPasswords: true},
	)
	w.Reviewer = w.admin("acme")
	w.Agent, w.service = w.As(memory.Agent("billing", memory.Member, true)), w.server(w.people)
	server := httptest.NewServer(w)
	tb.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *world) admin(slug string) memory.Caller {
	caller, err := w.people.AddUser(w.T.Context(), slug, slug+"@example.com", "correct horse battery staple", memory.Admin)
	require.NoError(w.T, err)
	return caller
}

// server is one more on the same stores. It works no jobs until it is started.
func (w *world) server(people *access.Service) *connect.Service {
	return connect.New(w.Services, people, w.inbox, w.Stores.Ledger, connect.Options{
		Failed: func(string) { w.failures.Add(1) },
		Connectors: []connect.Connector{
			forum{},
			webhook.Connector{},
		},
		Network: connecttest.Loopback(),
		Log:     slog.New(slog.NewTextHandler(w.T.Output(), nil)),
	})
}

// startServer runs the jobs of another server, which looks for due lanes often so that tests need not wait.
func (w *world) startServer() (stop func()) {
	jobs := w.server(w.people).Jobs()
	for i, job := range jobs {
		if job.Trigger == background.OnTimer {
			jobs[i].Every = 20 * time.Millisecond
		}
	}
	return w.Stores.StartJobs(w.T, jobs)
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Token") != forumToken {
		out.WriteHeader(http.StatusUnauthorized)
		return
	}
	board := r.URL.Path[1:]
	if board == "me" {
		_ = json.MarshalWrite(out, "Acme's forum")
		return
	}
	from, _ := strconv.Atoi(r.URL.Query().Get("from"))
	w.mu.Lock()
	w.asked = append(w.asked, fmt.Sprint(board, from))
	to, intercept := min(from+w.pageSize, w.posts), w.intercept
	page := connect.Page{Cursor: strconv.Itoa(to), More: to < w.posts}
	w.mu.Unlock()
	for i := from; i < to; i++ {
		page.Messages = append(page.Messages, connect.Message{
			ID:     fmt.Sprint(board, i),
			Place:  connect.Place{ID: board},
			Author: connect.Author{ID: fmt.Sprint("u", i%50), Team: i%5 != 4},
			Text:   fmt.Sprintf("Order %s-%d ships with %d crates.", board, i, i%90+2),
		})
	}
	if intercept == nil || !intercept(out, r, &page) {
		_ = json.MarshalWrite(out, page)
	}
}

func (w *world) onPage(intercept func(http.ResponseWriter, *http.Request, *connect.Page) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.intercept = intercept
}

// pages returns those asked for since the last call.
func (w *world) pages() (asked []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	asked, w.asked = w.asked, nil
	return asked
}

func (w *world) add(places ...string) connect.Ref {
	return connect.Ref{ID: memorytest.Must(w.World, w.service.Create, w.Reviewer, connect.NewIntegration{
		Type:     "forum",
		Name:     "Our forum",
		Secret:   "secret-of-the-hook",
		Settings: connect.Values{"url": w.url, "token": forumToken},
		Places:   places,
	}).ID}
}

func (w *world) work(ref connect.Ref, lane connect.Lane) *connect.Detail {
	require.NoError(w.T, w.service.Work(w.T.Context(), connect.Job{Integration: ref.ID, Lane: lane}))
	return w.detail(ref)
}

func (w *world) detail(ref connect.Ref) *connect.Detail {
	return memorytest.Must(w.World, w.service.Detail, w.Reviewer, ref)
}

func (w *world) messages() []*ingest.Summary {
	messages, err := w.Stores.Ledger.Messages(w.T.Context(), w.Reviewer.WorkspaceID, "", 1<<62, 1000)
	require.NoError(w.T, err)
	return messages
}

func (w *world) log() (entries []string) {
	for _, event := range memorytest.Must(w.World, w.Reports.Events, w.Reviewer, reports.EventsQuery{}).Events {
		if event.Verb.Noun() == "integration" {
			entries = append([]string{string(event.Verb) + " " + event.Note}, entries...)
		}
	}
	return entries
}
