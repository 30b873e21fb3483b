package dbtest

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// Link is a network between Stale and a store that can be made to fail: a port on loopback that leads to the store's socket.
type Link struct {
	Address string

	mu      sync.Mutex
	changed *sync.Cond
	state   LinkState
	conns   map[net.Conn]bool
}

// LinkState says how a Link fails. The zero value is a link that works.
type LinkState struct {
	// Cut closes every connection, and each new one.
	Cut bool
	// HoldRequests and HoldReplies keep all that is sent one way, a close too, and deliver it late.
	HoldRequests, HoldReplies bool
	Delay                     time.Duration
}

func NewLink(t testing.TB, socket string) *Link {
	t.Helper()
	listener := listen(t)
	l := &Link{Address: listener.Addr().String(), conns: map[net.Conn]bool{}}
	l.changed = sync.NewCond(&l.mu)
	var carrying sync.WaitGroup
	carrying.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			carrying.Go(func() { l.serve(client, socket) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		l.Set(LinkState{Cut: true})
		carrying.Wait()
	})
	return l
}

func (l *Link) Set(state LinkState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state = state
	if state.Cut {
		for conn := range l.conns {
			_ = conn.Close()
		}
	}
	l.changed.Broadcast()
}

func (l *Link) serve(client net.Conn, socket string) {
	defer client.Close()
	store, err := new(net.Dialer).DialContext(context.Background(), "unix", socket)
	if err != nil {
		l.pass(&l.state.HoldReplies)
		return
	}
	defer store.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.Cut {
		return
	}
	l.conns[client] = true
	l.conns[store] = true
	l.mu.Unlock()

	var ways sync.WaitGroup
	ways.Go(func() { l.carry(client, store, &l.state.HoldRequests) })
	ways.Go(func() { l.carry(store, client, &l.state.HoldReplies) })
	ways.Wait()

	l.mu.Lock()
	delete(l.conns, client)
	delete(l.conns, store)
}

func (l *Link) carry(from, to net.Conn, held *bool) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		l.pass(held)
		if _, unsent := to.Write(buffer[:n]); err != nil || unsent != nil {
			return
		}
	}
}

// pass takes as long as crossing the link does.
func (l *Link) pass(held *bool) {
	l.mu.Lock()
	for *held {
		l.changed.Wait()
	}
	delay := l.state.Delay
	l.mu.Unlock()
	time.Sleep(delay)
}
