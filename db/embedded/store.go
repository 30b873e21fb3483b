package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"stale/memory/background"
)

const (
	runFolder     = "run"
	pollInterval  = 10 * time.Millisecond
	watchInterval = 200 * time.Millisecond
	retryInterval = 3 * time.Second
	pingTimeout   = 2 * time.Second
	readyTimeout  = 10 * time.Minute // crash recovery and loading a large graph are both slow
)

var errExited = errors.New("the server exited while starting")

// engine is what differs between Postgres and FalkorDB.
type engine interface {
	name() string
	url(sockets string) string
	// command prepares the data folder and returns the server's command. No server is running when it is called.
	command(ctx context.Context, sockets string) (*exec.Cmd, error)
	ping(ctx context.Context, url string) error
	// signals returns the signal for a clean stop, and the one for when that takes too long.
	signals() (clean, forced syscall.Signal)
	// disposable names a file that may be given up if the server will not start with it. It is empty if there is
	// none.
	disposable() string
}

// store is this process's share in one server.
type store struct {
	engine  engine
	log     *slog.Logger
	server  process
	files   string       // path prefix of the locks, log and socket link
	control *flock.Flock // exclusive: held to join, leave, start or stop
	users   *flock.Flock // shared: held by every process that uses the server
	sockets string

	stopWatching func()
}

func runFiles(dir string, e engine) string {
	return filepath.Join(dir, runFolder, strings.ToLower(e.name()))
}

func newStore(dir string, e engine, log *slog.Logger) *store {
	files := runFiles(dir, e)
	return &store{
		engine:  e,
		log:     log.With("store", e.name()),
		server:  process{pidFile: files + ".pid", logFile: files + ".log"},
		files:   files,
		control: flock.New(files + ".control"),
		users:   flock.New(files + ".users"),
	}
}

func (s *store) join(ctx context.Context) error {
	err := withLock(ctx, s.control, func() (err error) {
		// A server that nobody uses was left by a killed process. Its files may have changed under it since.
		if err := s.stopIfUnused(); err != nil {
			return err
		}
		if err := s.users.RLock(); err != nil {
			return fmt.Errorf("lock %s: %w", s.users.Path(), err)
		}
		s.sockets, err = socketDir(s.socketLink())
		if err == nil {
			err = s.ensureRunning(ctx)
		}
		if err != nil {
			return errors.Join(err, s.stopIfUnused())
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.stopWatching = background.Go(context.WithoutCancel(ctx), s.watch)
	return nil
}

func (s *store) leave() error {
	s.stopWatching()
	return s.release()
}

func (s *store) release() error {
	if err := withLock(context.Background(), s.control, s.stopIfUnused); err != nil {
		return fmt.Errorf("stop embedded %s: %w", s.engine.name(), err)
	}
	return nil
}

func (s *store) socketLink() string { return s.files + ".sockets" }

// stopIfUnused gives up this process's share, and stops the server if no other has one.
func (s *store) stopIfUnused() error {
	if err := s.users.Unlock(); err != nil {
		return err
	}
	if alone, err := s.users.TryLock(); err != nil || !alone {
		return err
	}
	err := s.server.stop(s.engine.signals())
	if err == nil {
		err = removeSocketDir(s.socketLink())
	}
	return errors.Join(err, s.users.Unlock())
}

// watch restarts a server that dies. Every user watches, since the one that started it may leave first.
func (s *store) watch(ctx context.Context) {
	for wait := watchInterval; background.Sleep(ctx, wait) == nil; {
		wait = watchInterval
		running, err := s.server.running()
		if err == nil && !running {
			s.log.Warn("embedded store stopped; restarting it", "log", s.server.logFile)
			err = withLock(ctx, s.control, func() error { return s.ensureRunning(ctx) })
		}
		if err != nil && ctx.Err() == nil {
			s.log.Error("could not restart embedded store; will try again", "error", err)
			wait = retryInterval
		}
	}
}

// ensureRunning brings the server up, without its disposable file if it will not start with it.
func (s *store) ensureRunning(ctx context.Context) error {
	err := s.startAndWait(ctx)
	file := s.engine.disposable()
	if !errors.Is(err, errExited) || file == "" {
		return err
	}
	aside := file + ".unreadable"
	if os.Rename(file, aside) != nil {
		return err
	}
	if err := s.startAndWait(ctx); err != nil {
		return errors.Join(err, os.Rename(aside, file)) // the file was not the cause
	}
	s.log.Warn("embedded store could not load its save file and started empty", "moved_to", aside)
	return nil
}

func (s *store) startAndWait(ctx context.Context) error {
	deadline := time.Now().Add(readyTimeout)
	for started := false; ; {
		running, err := s.server.running()
		switch {
		case err != nil:
			return err
		case running:
			err = s.ping(ctx)
			if err == nil {
				return nil
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("no answer after %s (see %s): %w", readyTimeout, s.server.logFile, err)
			}
		case started:
			return fmt.Errorf("%w; %s ends:\n%s", errExited, s.server.logFile, s.server.logTail())
		default:
			if err := s.start(ctx); err != nil {
				return err
			}
			started = true
		}
		if err := background.Sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func (s *store) start(ctx context.Context) error {
	if err := privateDir(s.sockets); err != nil {
		return err
	}
	cmd, err := s.engine.command(ctx, s.sockets)
	if err != nil {
		return err
	}
	return s.server.start(cmd)
}

func (s *store) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return s.engine.ping(ctx, s.engine.url(s.sockets))
}

func withLock(ctx context.Context, lock *flock.Flock, do func() error) error {
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	err := do()
	return errors.Join(err, lock.Unlock())
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
