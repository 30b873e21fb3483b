package notify_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/mailer/mailertest"
	"stale/memory/memorytest"
	"stale/memory/notify"
	"stale/memory/services"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const secretPath = "/services/the-secret-part"

type request struct {
	header http.Header
	body   []byte
}

// rig is a workspace with a price and a payment that rests on it, and a receiver.
type rig struct {
	*memorytest.World

	notify *notify.Service
	url    string
	mail   *mailertest.Server

	mu       sync.Mutex
	answer   http.HandlerFunc
	requests []request
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{World: memorytest.New(t), mail: mailertest.New(t)}
	r.notify = r.server(r.Stores.Ledger, connecttest.Loopback())
	var err error
	people := r.people(r.Services)
	r.Reviewer, err = people.AddUser(
		t.Context(), r.Reviewer.Slug, "ana@example.com", "correct horse battery staple", memory.Admin,
	)
	require.NoError(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, got *http.Request) {
		body, _ := io.ReadAll(got.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests = append(r.requests, request{got.Header, body})
		if r.answer != nil {
			r.answer(w, got)
		}
	}))
	t.Cleanup(receiver.Close)
	r.url = receiver.URL + secretPath
	r.Fact("price", "It costs $9,000.", memorytest.Team)
	r.Action("pay", "Pay the invoice.", r.Belief("quote", "The quote is right.", "price").ID)
	return r
}

func (r *rig) people(service *services.Services) *access.Service {
	return access.New(
		r.Stores.Ledger,
		service,
		access.Options{
			Secret:         []byte("a secret that only the tests use"),
			BaseURL:        "https://stale.example",
			Mailer:         r.mail.Mailer,
			Now:            r.Stores.Now,
			CheapPasswords: true,
		},
	)
}

// server starts another, which shares only the stores.
func (r *rig) server(store notify.Store, network *connect.Network) *notify.Service {
	service := r.Stores.Service(r.T, services.Options{BaseURL: "https://stale.example"})
	return notify.New(service, r.people(service), store, notify.Options{Network: network})
}

func (r *rig) add(kind notify.Kind, topics ...memory.Topic) *notify.Added {
	if topics == nil {
		topics = memory.Topics
	}
	return memorytest.Must(
		r.World, r.notify.Add, r.Reviewer,
		notify.NewTarget{Kind: kind, Name: string(kind), URL: r.url, Topics: topics},
	)
}

func (r *rig) answerWith(status int, body string, header ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// after lets time pass, dispatches, and returns what has arrived since it last did.
func (r *rig) after(pause time.Duration) []request {
	r.T.Helper()
	r.Stores.Advance(pause)
	require.NoError(r.T, r.notify.Dispatch(r.T.Context()))
	return r.arrived()
}

func (r *rig) arrived() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	arrived := r.requests
	r.requests = nil
	return arrived
}

func (r *rig) headlines(got request) []memory.NewsSection {
	var body struct {
		Data struct {
			News []memory.NewsSection `json:"news"`
		} `json:"data"`
	}
	require.NoError(r.T, json.Unmarshal(got.body, &body))
	return body.Data.News
}

// news returns a line for each notice that a webhook is sent after the pause.
func (r *rig) news(pause time.Duration) (lines []string) {
	r.T.Helper()
	for _, got := range r.after(pause) {
		for _, headline := range r.headlines(got) {
			for _, notice := range headline.Items {
				lines = append(lines, string(headline.Topic)+" "+notice.Text+" "+notice.Why)
			}
		}
	}
	return lines
}

func (r *rig) target() notify.Target {
	targets, err := r.notify.Targets(r.T.Context(), r.Reviewer)
	require.NoError(r.T, err)
	require.Len(r.T, targets, 1)
	return targets[0]
}
