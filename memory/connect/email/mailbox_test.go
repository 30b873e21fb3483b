package email

import (
	"context"
	"fmt"
	"maps"
	"net"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

var inbox = connect.Place{ID: "INBOX", Name: "INBOX"}

func no(code imap.ResponseCode) error {
	return &imap.Error{Type: imap.StatusResponseTypeNo, Code: code, Text: "Not this one"}
}

func TestAPullFollowsEveryPageThroughTrouble(t *testing.T) {
	s := newServer(t, "tls")
	rig := newRig(t, s.connector, s.values)
	var want []string
	for i := range pageMails + 3 {
		s.receive(t, fmt.Sprintf("%s\nSeat %d is taken.", ana, i))
		want = append(want, fmt.Sprintf("ana@acme.test (team): Seat %d is taken.", i))
	}
	for _, fault := range []error{nil, no(imap.ResponseCodeLimit), nil, no(imap.ResponseCodeUnavailable), nil, errHangUp} {
		s.faults <- fault
	}
	run := rig.Pull(inbox, "")
	assert.Equal(t, want, connecttest.Lines(run.Messages))
	assert.Equal(t, []time.Duration{time.Minute}, run.Waits)
	assert.Len(t, run.Failures, 2)
	assert.Empty(t, run.Skipped)

	assert.Equal(t, connecttest.Run{Cursor: run.Cursor}, rig.Pull(inbox, run.Cursor), "N:* brings back the last mail")
	status, err := s.user.Status("INBOX", &imap.StatusOptions{NumUnseen: true})
	require.NoError(t, err)
	assert.EqualValues(t, len(want), *status.NumUnseen)
	assert.Zero(t, s.writeable.Load())
}

func TestGapsAndBadMailDoNotStopTheRest(t *testing.T) {
	s := newServer(t, startTLS)
	rig := newRig(t, s.connector, s.values)
	s.receive(t, ana+"\nThe server refuses this once.")
	s.receive(t, ana+"\nNot sent yet.", imap.FlagDraft)
	s.receive(t, "no mail at all")
	s.receive(t, forged+"\nA seat is $4.")
	s.faults <- no("")
	run := rig.Pull(inbox, "")
	assert.Equal(
		t, []string{"Unverified: ana@acme.test: A seat is $4.", "ana@acme.test (team): The server refuses this once."},
		connecttest.Lines(run.Messages),
	)
	require.Len(t, run.Skipped, 1)
	assert.Contains(t, run.Skipped[0], "INBOX, UID 3: ")

	s.receive(t, ana+"\nA seat is $40.")
	assert.Equal(
		t, []string{"ana@acme.test (team): A seat is $40."}, connecttest.Lines(rig.Pull(inbox, run.Cursor).Messages),
	)
}

func TestAMailThatIsRefusedForLongIsAFailureAndHoldsUpNoOther(t *testing.T) {
	s := newServer(t, "tls")
	rig := newRig(t, s.connector, s.values)
	var cursor string
	pullRefusingOne := func() ([]string, error) {
		s.faults <- no("")
		page, err := s.connector.Pull(t.Context(), rig.Session(), inbox, cursor)
		if err == nil {
			cursor = page.Cursor
		}
		return connecttest.Lines(page.Messages), err
	}
	s.receive(t, ana+"\nFirst.")
	_, err := pullRefusingOne()
	require.NoError(t, err)
	_, err = pullRefusingOne()
	require.ErrorContains(t, err, "keeps refusing to hand over a mail (UID 1)")

	s.receive(t, ana+"\nSecond.")
	lines, err := pullRefusingOne()
	require.NoError(t, err)
	assert.Equal(t, []string{"ana@acme.test (team): Second."}, lines)

	run := rig.Pull(inbox, cursor)
	assert.Equal(t, []string{"ana@acme.test (team): First."}, connecttest.Lines(run.Messages))
	assert.Empty(t, rig.Pull(inbox, run.Cursor).Messages)
}

func TestANewUIDValidityRescansWithTheSameIDs(t *testing.T) {
	const old = ana + "Message-ID: <1@a>\n\nA seat is $40."
	s := newServer(t, "tls")
	rig := newRig(t, s.connector, s.values)
	s.receive(t, old)
	before := rig.Pull(inbox, "")
	require.NoError(t, s.user.Delete("INBOX"))
	require.NoError(t, s.user.Create("INBOX", nil))
	s.receive(t, ana+"Message-ID: <1@a>\n\nA desk is $90.")
	s.receive(t, old)
	after := rig.Pull(inbox, before.Cursor).Messages
	require.Len(t, after, 2)
	assert.NotEqual(t, before.Messages[0].ID, after[0].ID)
	assert.Equal(t, before.Messages[0].ID, after[1].ID)
	assert.Equal(t, post(t, rig, old)[0].ID, after[1].ID, "the hook gives the same id")

	other := newServer(t, "tls")
	other.receive(t, old)
	assert.Len(
		t, newRig(t, other.connector, other.values).Pull(inbox, before.Cursor).Messages, 1,
		"a cursor means nothing at another server",
	)
}

func TestOAuthAndRefusedCredentials(t *testing.T) {
	s := newServer(t, "tls")
	with := func(password, refresh string) *connect.Session {
		values := connect.Values{
			tokenURLField:     s.tokenURL,
			clientField:       "app",
			clientSecretField: "hush",
			refreshField:      refresh,
		}
		maps.Copy(values, s.values)
		values[passwordField] = password
		return newRig(t, s.connector, values).Session()
	}
	session := with("", "fresh")
	account, err := s.connector.Test(t.Context(), session)
	require.NoError(t, err)
	assert.Equal(t, "stale", account)
	places, _, err := s.connector.Places(t.Context(), session, "")
	require.NoError(t, err)
	assert.Equal(t, []connect.Place{inbox}, places)
	assert.EqualValues(t, 1, s.grants.Load())
	assert.Equal(t, "fresh", session.Values[refreshField], "no other was given")

	session = with("", "once")
	_, err = s.connector.Test(t.Context(), session)
	require.NoError(t, err)
	assert.Equal(t, "fresh", session.Values[refreshField], "it was rotated")

	for _, session := range []*connect.Session{with("wrong", ""), with("", ""), with("", "expired"), with("", "unscoped")} {
		_, err := s.connector.Pull(t.Context(), session, inbox, "")
		require.ErrorAs(t, err, new(*connect.CredentialsError))
	}
}

func TestCredentialsGoOnlyOverTLSToAnAllowedAddress(t *testing.T) {
	for _, security := range []string{"tls", startTLS, "plain"} {
		s := newServer(t, security)
		session := newRig(t, s.connector, s.values).Session()
		_, err := Connector{}.Test(t.Context(), session)
		require.ErrorContains(
			t, err, map[bool]string{true: "would not start TLS", false: "certificate"}[security == "plain"], security,
		)

		session.Network = connect.NewNetwork()
		_, err = s.connector.Test(t.Context(), session)
		require.ErrorAs(t, err, new(*connect.AddressError))
		session.Values[refreshField], session.Values[tokenURLField] = "fresh", s.tokenURL
		_, err = s.connector.Test(t.Context(), session)
		require.ErrorAs(t, err, new(*connect.AddressError))
		assert.Zero(t, s.grants.Load())
	}
}

func TestASilentServerIsLeftWhenTimeIsUp(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		conn, err := listener.Accept()
		cancel()
		if err == nil {
			<-t.Context().Done()
			_ = conn.Close()
		}
	}()
	values := connect.Values{
		serverField:   listener.Addr().String(),
		securityField: startTLS,
		userField:     "stale",
		passwordField: "right",
	}
	_, err = Connector{}.Test(ctx, newRig(t, Connector{}, values).Session())
	assert.Error(t, err)
}
