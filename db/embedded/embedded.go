// Package embedded runs Postgres and FalkorDB as local servers on private Unix sockets.
//
// Processes that name the same folder share the servers, and the last to leave stops them.
// They agree through file locks alone, which the kernel releases however a process ends.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Postgres limits paths to 1,024 bytes, and adds its own file names to ours.
const maxDirBytes = 900

// Options says which stores to run, and where.
type Options struct {
	Dir                string
	Postgres, FalkorDB bool
	Progress           io.Writer    // told about slow, one-time installs; may be nil
	Log                *slog.Logger // told about restarts and recoveries; may be nil

	// These override a server's settings, if this process is the one to start it.
	PostgresPort             string
	PostgresArgs, FalkorArgs []string
}

// Servers is one process's share in the running stores. The URL of a store not asked for is empty.
type Servers struct {
	DatabaseURL string
	FalkorURL   string

	stores   []*store
	stopOnce sync.Once
	stopErr  error
}

// Start starts the stores or joins those already running, and returns once they answer.
// The context bounds only the start: the stores are kept running until Close.
func Start(ctx context.Context, opts Options) (*Servers, error) {
	dir, err := dataDir(opts.Dir)
	if err != nil {
		return nil, err
	}
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	programs := &installer{progress: cmp.Or(opts.Progress, io.Discard)}

	s := &Servers{}
	join := func(e engine, url *string) error {
		st := newStore(dir, e, log)
		if err := st.join(ctx); err != nil {
			return fmt.Errorf("start embedded %s: %w", e.name(), err)
		}
		s.stores = append(s.stores, st)
		*url = e.url(st.sockets)
		return nil
	}
	if opts.Postgres {
		p := newPostgres(dir, programs)
		p.port = cmp.Or(opts.PostgresPort, p.port)
		p.args = opts.PostgresArgs
		err = join(p, &s.DatabaseURL)
	}
	if opts.FalkorDB && err == nil {
		f := newFalkor(dir, programs)
		f.args = opts.FalkorArgs
		err = join(f, &s.FalkorURL)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close leaves the stores, and stops those that no other process is using. It may be called twice.
func (s *Servers) Close() error {
	s.stopOnce.Do(func() {
		errs := make([]error, len(s.stores))
		var leaving sync.WaitGroup
		for i, st := range s.stores {
			leaving.Go(func() { errs[i] = st.leave() })
		}
		leaving.Wait()
		s.stopErr = errors.Join(errs...)
	})
	return s.stopErr
}

// StopAbandoned stops the servers that a killed process left running in dir. Servers in use are left alone.
func StopAbandoned(dir string) error {
	dir, err := dataDir(dir)
	if err != nil {
		return err
	}
	log := slog.New(slog.DiscardHandler)
	return errors.Join(
		newStore(dir, newPostgres(dir, nil), log).release(), newStore(dir, newFalkor(dir, nil), log).release(),
	)
}

// dataDir creates the folder and returns the one spelling of it that all processes arrive at.
func dataDir(dir string) (string, error) {
	if dir == "" {
		return "", errors.New("the embedded stores need a data folder: name one with --data")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("find the data folder: %w", err)
	}
	if len(dir) > maxDirBytes || strings.ContainsAny(dir, "\r\n") {
		return "", fmt.Errorf(
			"cannot keep data in %q: Postgres needs a path of at most %d bytes with no line break; choose another with --data",
			dir, maxDirBytes,
		)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("create the data folder (choose another with --data): %w", err)
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", fmt.Errorf("find the data folder: %w", err)
	}
	return dir, privateDir(filepath.Join(dir, runFolder))
}
