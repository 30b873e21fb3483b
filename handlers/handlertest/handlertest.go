// Package handlertest runs the whole server on the real stores, with a workspace, an admin and an agent's key.
package handlertest

import (
	"context"
	"errors"
	"log/slog"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/handlers"
	"stale/handlers/auth"
	"stale/handlers/request"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/connect/catalog"
	"stale/memory/connect/connecttest"
	"stale/memory/demo"
	"stale/memory/ingest"
	"stale/memory/mailer"
	"stale/memory/memorytest"
	"stale/memory/notify"
	"stale/memory/services"
)

const (
	Slug     = "acme"
	Email    = "ana@example.com"
	Password = "correct horse battery staple"
	Secret   = "a secret that only the tests use"
)

var secret = []byte(Secret)

// Main is the TestMain of a package whose tests use a server or a browser.
func Main(m *testing.M) { dbtest.MainFunc(func() int { return webtest.Run(m) }) }

// Server embeds a World whose Reviewer signs in as Email, and whose Agent holds Key.
type Server struct {
	*memorytest.World

	URL    string
	Key    string
	Access *access.Service
	Inbox  *ingest.Service
	Notify *notify.Service
	Router *echo.Echo

	Integrations *connect.Service
}

// New starts a server whose workspace has the World's two sources.
func New(t testing.TB, configure ...func(*handlers.Config)) *Server {
	t.Helper()
	return NewEmpty(t, configure...).withAgent()
}

// NewMailing is New, with a mail server.
func NewMailing(t testing.TB, mail *mailer.Server) *Server {
	t.Helper()
	return start(t, mail).withAgent()
}

func (s *Server) withAgent() *Server {
	s.T.Helper()
	key, err := s.Access.CreateKey(s.T.Context(), Slug, "billing", memory.Member, true)
	require.NoError(s.T, err)
	s.Key = key.Secret
	s.Agent = key.Caller
	s.AddSources()
	return s
}

// NewEmpty starts a server whose workspace has only its admin, who also stands as the World's Agent.
func NewEmpty(t testing.TB, configure ...func(*handlers.Config)) *Server {
	t.Helper()
	return start(t, nil, configure...)
}

func start(t testing.TB, mail *mailer.Server, configure ...func(*handlers.Config)) *Server {
	t.Helper()
	stores := memorytest.NewStores(t)
	server := httptest.NewUnstartedServer(nil)
	s := &Server{URL: "http://" + server.Listener.Addr().String()}
	service := stores.Service(t, services.Options{BaseURL: s.URL})
	log := slog.New(request.Traced(slog.NewTextHandler(t.Output(), nil)))
	s.Access = access.New(
		stores.Ledger, service,
		access.Options{Secret: secret, BaseURL: s.URL, Mailer: mail, Now: stores.Now, Log: log, CheapPasswords: true},
	)
	s.Inbox = stores.Inbox(t, service, ingest.Options{Patience: time.Minute})
	s.Notify = notify.New(service, s.Access, stores.Ledger, notify.Options{Network: connecttest.Loopback(), Log: log})
	s.Integrations = connect.New(
		service, s.Access, s.Inbox, stores.Ledger,
		connect.Options{Connectors: catalog.All(), Network: connecttest.Loopback(), Log: log},
	)
	config := handlers.Config{
		Notify: s.Notify, Inbox: s.Inbox, Integrations: s.Integrations,
		Memory: service, Access: s.Access, Auth: auth.Options{BaseURL: s.URL, Log: log}, Log: log,
		Ready: func(ctx context.Context) error { return errors.Join(stores.Ledger.Ping(ctx), stores.Graphs.Ping(ctx)) },
	}
	for _, change := range configure {
		change(&config)
	}
	var err error
	s.Router, err = handlers.New(config)
	require.NoError(t, err)
	server.Config.Handler = s.Router
	server.Start()
	t.Cleanup(server.Close)

	s.World = &memorytest.World{Services: service, T: t, Stores: stores}
	s.Reviewer = s.AddPerson(Email, memory.Admin)
	s.Agent = s.Reviewer
	return s
}

// NewDemo starts a server whose workspace holds the demo's story.
func NewDemo(t testing.TB) *Server {
	t.Helper()
	s := New(t)
	clock := demo.NewClock()
	service := services.New(s.Stores.Ledger, s.Stores.Graphs, services.Options{Now: clock.Now})
	defer service.Close()
	backstage := access.New(s.Stores.Ledger, service, access.Options{Secret: secret, Now: clock.Now})
	require.NoError(
		t,
		demo.Seed(
			t.Context(),
			demo.Setup{
				Memory:   service,
				Access:   backstage,
				Inbox:    ingest.New(service, s.Stores.Ledger, ingest.Options{}),
				Reviewer: s.Reviewer,
				Clock:    clock,
			},
		),
	)
	return s
}

// NewBakery starts a server whose workspace holds the demo's bakery, and returns the id of its recall.
func NewBakery(t testing.TB) (*Server, string) {
	t.Helper()
	s := NewEmpty(t)
	require.NoError(
		t,
		demo.SeedBakery(
			t.Context(),
			demo.Setup{Memory: s.Services, Access: s.Access, Reviewer: s.Reviewer, Clock: demo.NewClock()},
		),
	)
	return s, memorytest.Must(s.World, s.Recalls.List, s.Reviewer, memory.Page{}).Recalls[0].ID
}

// StartInbox starts the workers that process messages. Until then, messages are only stored.
func (s *Server) StartInbox() *Server {
	s.T.Helper()
	s.Stores.StartJobs(s.T, s.Inbox.Jobs())
	return s
}

// StartIntegrations has the server read deliveries, run pulls, and work the messages that they bring.
func (s *Server) StartIntegrations() *Server {
	s.T.Helper()
	s.Stores.StartJobs(s.T, s.Integrations.Jobs())
	return s.StartInbox()
}

// AddPerson adds a member of the workspace, whose password is Password.
func (s *Server) AddPerson(email string, role memory.Role) memory.Caller {
	s.T.Helper()
	caller, err := s.Access.AddUser(s.T.Context(), Slug, email, Password, role)
	require.NoError(s.T, err)
	return caller
}

// Path returns the address of a page of the workspace, such as Path("/review").
func Path(page string) string { return "/w/" + Slug + page }

// Browser returns a browser in which the person has signed in.
func (s *Server) Browser(email string) *webtest.Browser {
	s.T.Helper()
	b := webtest.New(s.T, s.URL)
	b.Go("/login")
	b.Fill("input[name=email]", email)
	b.Fill("input[name=password]", Password)
	b.Press("Enter")
	b.WaitURL("/w/")
	return b
}
