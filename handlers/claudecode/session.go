package claudecode

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"stale/handlers/client"
	"stale/memory"
)

// session is a folder with what one hook leaves for the next, since each is a process of its own: the action of each
// call in flight, and the observations that Stale has not had yet.
type session struct {
	folder string
	// isNew says that no earlier hook on this machine has seen the session.
	isNew bool
}

const (
	actionPrefix = "action-"
	queuedPrefix = "queued-"
	// keptFor is longer than Claude Code keeps a session that can be resumed, by default.
	keptFor = 90 * 24 * time.Hour
)

func sessionsFolder() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "stale", "sessions"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "stale", "sessions"), err
}

func openSession(id string) (*session, error) {
	if !plainID.MatchString(id) {
		return nil, errors.New("the event's session_id is missing, or holds more than letters, digits and hyphens")
	}
	sessions, err := sessionsFolder()
	if err != nil {
		return nil, err
	}
	s := &session{folder: filepath.Join(sessions, id)}
	_, err = os.Stat(s.folder)
	s.isNew = err != nil
	return s, os.MkdirAll(s.folder, 0o700)
}

func forgetOldSessions() error {
	sessions, err := sessionsFolder()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(sessions)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && time.Since(info.ModTime()) > keptFor {
			err = errors.Join(err, os.RemoveAll(filepath.Join(sessions, entry.Name())))
		}
	}
	return err
}

func (s *session) keepAction(callID, actionID string) error {
	if !plainID.MatchString(callID) {
		return nil
	}
	return os.WriteFile(filepath.Join(s.folder, actionPrefix+callID), []byte(actionID), 0o600)
}

// takeAction returns no id for a call that was a read.
func (s *session) takeAction(callID string) (string, error) {
	if !plainID.MatchString(callID) {
		return "", nil
	}
	path := filepath.Join(s.folder, actionPrefix+callID)
	actionID, err := os.ReadFile(path) //nolint:gosec // Both ids in the path are plain.
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(actionID), errors.Join(err, os.Remove(path))
}

func (s *session) enqueue(observations []client.Observation) error {
	if len(observations) == 0 {
		return nil
	}
	content, err := json.Marshal(observations, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	// The names sort by age. The file gets its name once it is whole, so no other hook reads half of it.
	name := fmt.Sprintf("%020d-%s", time.Now().UnixNano(), rand.Text())
	draft := filepath.Join(s.folder, name)
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(s.folder, queuedPrefix+name))
}

// flush sends the queued observations, oldest first. Hooks run side by side, so they take turns.
func (s *session) flush(ctx context.Context, stale *client.Client) error {
	lock := flock.New(filepath.Join(s.folder, "lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), queuedPrefix) {
			continue
		}
		if err := sendQueued(ctx, stale, filepath.Join(s.folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func sendQueued(ctx context.Context, stale *client.Client, path string) error {
	content, err := os.ReadFile(path) //nolint:gosec // The path is in the session's own folder.
	if err != nil {
		return err
	}
	var observations []client.Observation
	if json.Unmarshal(content, &observations) != nil {
		observations = []client.Observation{untrusted(earlierConversation, "A result was lost before it was reported.")}
	}
	for _, observation := range observations {
		// Stale leaves the run exposed when it refuses an observation for its size or its form.
		_, err := stale.Observe(ctx, observation)
		if err != nil && client.Refused(err, memory.TooLarge, memory.Invalid, memory.Conflict) == nil {
			return err
		}
	}
	return os.Remove(path)
}
