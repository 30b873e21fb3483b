// Package liveness tells a store that is slow from one that has stopped answering.
//
// A deadline on each query cannot: a rebuild is rightly slow, and a caller should not wait that long
// to hear of a hung server. So queries have none. Each server is probed on a connection of its own,
// and while it is silent its other connections are closed and new ones refused.
package liveness

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"syscall"
	"time"

	"stale/memory/background"
)

const (
	// Patience is how long a probe may go unanswered.
	Patience = 3 * time.Second
	// Time is counted in beats, so that a pause of this process is not taken for the server's.
	beat = Patience / patientBeats

	patientBeats = 12
	restingBeats = 2
	// forgetAfter ends the watch on an address that is no longer used, as after a failover.
	forgetAfter = time.Minute
)

// ErrHung is the cause of every refused connection. A probe returns it for a server that answers but cannot work.
var ErrHung = errors.New("the server has stopped answering")

// Direct dials with no watch. Its keepalives find a single connection that the network has dropped.
var Direct = &net.Dialer{
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3},
}

// Probe asks one server for a sign of life. A refusal counts as one, since callers get it at once and do not hang.
type Probe interface {
	// Ping must return when ctx ends.
	Ping(ctx context.Context) error
	Close()
}

// Dialer makes connections that last only while their server answers.
type Dialer struct {
	newProbe func(network, address string) Probe

	life     context.Context
	stop     context.CancelFunc
	watchers sync.WaitGroup

	mu      sync.Mutex
	servers map[string]*server
}

// server is guarded by its Dialer's lock.
type server struct {
	// answering ends when the server falls silent, and is replaced when it answers again.
	answering context.Context
	giveUp    context.CancelCauseFunc
	users     int
	lastUsed  time.Time
}

func (s *server) revive() { s.answering, s.giveUp = context.WithCancelCause(context.Background()) }

func NewDialer(newProbe func(network, address string) Probe) *Dialer {
	d := &Dialer{newProbe: newProbe, servers: map[string]*server{}}
	d.life, d.stop = context.WithCancel(context.Background())
	return d
}

// Close stops the probes, and leaves the connections to their owners.
func (d *Dialer) Close() {
	d.mu.Lock()
	d.stop()
	d.mu.Unlock()
	d.watchers.Wait()
}

func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	answering, leave := d.use(network, address)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(answering, cancel)()

	var raw net.Conn
	err := answering.Err()
	if err == nil {
		raw, err = Direct.DialContext(ctx, network, address)
	}
	if err != nil {
		leave()
		if cause := context.Cause(answering); cause != nil {
			return nil, fmt.Errorf("%s: %w", address, cause)
		}
		return nil, err
	}
	return &conn{Conn: raw, leave: leave, disarm: context.AfterFunc(answering, func() { _ = raw.Close() })}, nil
}

// use has an address watched until leave is called.
func (d *Dialer) use(network, address string) (answering context.Context, leave func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.servers[address]
	if s == nil {
		s = &server{}
		s.revive()
		d.servers[address] = s
		if d.life.Err() == nil {
			d.watchers.Go(func() { d.watch(s, network, address) })
		}
	}
	s.users++
	return s.answering, sync.OnceFunc(func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		s.users--
		s.lastUsed = time.Now()
	})
}

func (d *Dialer) watch(s *server, network, address string) {
	probe := d.newProbe(network, address)
	defer probe.Close()
	// The first probe goes at once, so that its connection is as old as the others and shares their fate.
	for wanted := true; wanted; wanted = wanted && wait(d.life, restingBeats) {
		err := ping(d.life, probe)
		d.mu.Lock()
		switch {
		case d.life.Err() != nil:
		case errors.Is(err, ErrHung):
			s.giveUp(err)
		case s.answering.Err() != nil:
			s.revive()
		}
		wanted = s.users > 0 || time.Since(s.lastUsed) < forgetAfter
		if !wanted {
			delete(d.servers, address)
		}
		d.mu.Unlock()
	}
}

func ping(ctx context.Context, probe Probe) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		wait(ctx, patientBeats)
		cancel()
	}()
	err := probe.Ping(ctx)
	if err != nil && ctx.Err() != nil {
		return ErrHung
	}
	return err
}

// wait reports whether ctx outlasted the beats.
func wait(ctx context.Context, beats int) bool {
	for range beats {
		if background.Sleep(ctx, beat) != nil {
			return false
		}
	}
	return true
}

type conn struct {
	net.Conn

	leave  func()
	disarm func() bool
}

func (c *conn) Close() error {
	c.leave()
	if !c.disarm() {
		return nil
	}
	return c.Conn.Close()
}

// SyscallConn lets a pool see that an idle connection was closed, before it sends a query there.
func (c *conn) SyscallConn() (syscall.RawConn, error) {
	if socket, ok := c.Conn.(syscall.Conn); ok {
		return socket.SyscallConn()
	}
	return nil, errors.ErrUnsupported
}
