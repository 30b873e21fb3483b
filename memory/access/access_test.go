package access_test

import (
	"log/slog"
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/memorytest"
	"stale/memory/reports"
	"stale/memory/services"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	ana      = "ana@example.com"
	ben      = "ben@example.com"
	password = "correct horse violin"
	other    = "battery staple plum"
)

var home = access.Client{Address: "192.0.2.1"}

// site is two servers on one pair of stores.
type site struct {
	*access.Service

	t      *testing.T
	stores *memorytest.Stores
	memory *services.Services
	second *access.Service
	// admin is ana, in the workspace acme.
	admin memory.Caller
}

func emptySite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, stores: memorytest.NewStores(t)}
	s.memory = s.stores.Service(t, services.Options{})
	s.Service, s.second = s.server(s.stores.Ledger, "secret"), s.server(s.stores.Ledger, "secret")
	return s
}

func (s *site) server(store access.Store, secret string) *access.Service {
	return access.New(store, s.stores.Service(s.t, services.Options{}), access.Options{
		Secret:         []byte(secret),
		BaseURL:        "https://stale.example",
		Now:            s.stores.Now,
		CheapPasswords: true,
		Log:            slog.New(slog.NewTextHandler(s.t.Output(), nil)),
	})
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := emptySite(t)
	s.admin = s.add("acme", ana, memory.Admin)
	return s
}

func (s *site) add(slug, email string, role memory.Role) memory.Caller {
	s.t.Helper()
	caller, err := s.AddUser(s.t.Context(), slug, email, password, role)
	require.NoError(s.t, err)
	return caller
}

func (s *site) signIn(email string) access.SignedIn {
	s.t.Helper()
	signedIn, err := s.SignIn(s.t.Context(), email, password, home)
	require.NoError(s.t, err)
	return signedIn
}

// account asks the server that did not start the session.
func (s *site) account(signedIn access.SignedIn) *access.Account {
	s.t.Helper()
	account, err := s.second.Account(s.t.Context(), signedIn.Token)
	require.NoError(s.t, err)
	return account
}

func (s *site) requireEnded(signedIn access.SignedIn) {
	s.t.Helper()
	s.refused(memory.Unauthenticated, errOf(s.second.Account(s.t.Context(), signedIn.Token)))
}

// invite returns the link's token.
func (s *site) invite(by memory.Caller, email string, role memory.Role) string {
	s.t.Helper()
	link, err := s.Invite(s.t.Context(), by, email, role)
	require.NoError(s.t, err)
	return path.Base(link)
}

func (s *site) refused(code memory.Code, err error) memory.Error {
	s.t.Helper()
	require.Error(s.t, err)
	require.Equal(s.t, code, memory.AsError(err).Code, err.Error())
	return *memory.AsError(err)
}

// log returns a workspace's activity, oldest first.
func (s *site) log(caller memory.Caller) (lines []string) {
	s.t.Helper()
	list, err := s.memory.Reports.Events(s.t.Context(), caller, reports.EventsQuery{})
	require.NoError(s.t, err)
	for _, e := range list.Events {
		lines = append([]string{e.ActorName + " " + string(e.Verb) + " " + e.Subject + ": " + e.Note}, lines...)
	}
	return lines
}

func errOf[T any](_ T, err error) error { return err }

func idOf(caller memory.Caller) string { return caller.Source[len(memory.PersonPrefix):] }

// successes runs n calls at once, on each server in turn, and counts those that return no error.
func (s *site) successes(n int, call func(server *access.Service, i int) error) (count int) {
	var calls sync.WaitGroup
	errs := make([]error, n)
	for i := range n {
		calls.Go(func() { errs[i] = call([]*access.Service{s.Service, s.second}[i%2], i) })
	}
	calls.Wait()
	for _, err := range errs {
		if err == nil {
			count++
		} else {
			require.NotEqual(s.t, memory.Unavailable, memory.AsError(err).Code, err.Error())
		}
	}
	return count
}
