package liveness

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// script is a probe that takes as long to fail as it is told to.
type script struct {
	takes  atomic.Int64
	closed atomic.Bool
}

func (s *script) Ping(ctx context.Context) error {
	select {
	case <-time.After(time.Duration(s.takes.Load())):
		return errors.New("refused")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *script) Close() { s.closed.Store(true) }

// The clock is synctest's, so the sleeps take no time.
func TestOnlySilenceEndsConnectionsAndOnlyWhileItLasts(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	synctest.Test(t, func(t *testing.T) {
		probe := &script{}
		d := NewDialer(func(_, _ string) Probe { return probe })
		defer d.Close()
		dial := func() (net.Conn, error) { return d.DialContext(t.Context(), "tcp", listener.Addr().String()) }
		conn, err := dial()
		require.NoError(t, err)

		probe.takes.Store(int64(Patience - beat))
		time.Sleep(time.Hour)
		_, err = conn.Write([]byte("slow work goes on"))
		require.NoError(t, err)

		probe.takes.Store(int64(time.Hour))
		time.Sleep(2*Patience + time.Second)
		_, err = conn.Write([]byte("too late"))
		require.ErrorIs(t, err, net.ErrClosed)
		require.NoError(t, conn.Close())
		_, err = dial()
		require.ErrorIs(t, err, ErrHung)

		probe.takes.Store(0)
		time.Sleep(Patience + time.Second)
		conn, err = dial()
		require.NoError(t, err)
		require.NoError(t, conn.Close())

		require.False(t, probe.closed.Load())
		time.Sleep(forgetAfter + time.Second)
		require.True(t, probe.closed.Load(), "an address that nobody uses is still probed")
	})
}
