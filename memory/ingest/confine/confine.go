// Package confine runs work on a stranger's file in a child process, with limits on its memory and time. Whatever the
// file does to its parser then ends that process alone.
//
// The child is this same program. Its main must call Serve if IsChild is true, before it does anything else.
package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// argument is all of a child's command line.
const argument = "read-a-file"

// maxChildren leaves room for a mail or an import while both of the inbox's workers are busy.
const maxChildren = 3

var (
	ErrMemory = errors.New("the reader ran out of memory")
	ErrTime   = errors.New("the reader ran out of time")
	// ErrCrashed may be the file's fault or not, as when the system kills the child for lack of memory.
	ErrCrashed = errors.New("the reader crashed")
	// ErrStart is no fault of the file.
	ErrStart = errors.New("the reader could not be started")
)

// Limits bound one child.
type Limits struct {
	Memory int64
	// Processor is time spent computing, so a wait for a model or a busy machine does not count.
	Processor time.Duration
}

var children = make(chan struct{}, maxChildren)

// Run starts a child, and returns once talk has returned and the child has ended. If the child ends first, the error
// says why.
func Run(ctx context.Context, limits Limits, talk func(*Pipe) error) error {
	select {
	case children <- struct{}{}:
		defer func() { <-children }()
	case <-ctx.Done():
		return ctx.Err()
	}
	program, err := ownProgram()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrStart, err)
	}
	alive, kill := context.WithCancel(ctx)
	defer kill()
	cmd := exec.CommandContext(alive, program, argument) //nolint:gosec // It is this program.
	cmd.Env = childEnv()
	// The group takes in the programs that the child starts, and is out of reach of the terminal's Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	var complaint firstWords
	cmd.Stderr = &complaint
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("%w: %w", ErrStart, err))
	}
	pipe := newPipe(out, in)
	err = pipe.Send(limits)
	if err == nil {
		err = talk(pipe)
	}
	kill()
	_ = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errBroken):
		return causeOfDeath(cmd.ProcessState, complaint.String())
	default:
		return err
	}
}

func causeOfDeath(state *os.ProcessState, complaint string) error {
	switch {
	case state.ExitCode() == exitTime:
		return ErrTime
	case state.ExitCode() == exitMemory,
		// The runtime says one of these under an operator's own limit, which the child inherits.
		strings.Contains(complaint, "out of memory"), strings.Contains(complaint, "cannot allocate memory"):
		return ErrMemory
	default:
		// The rest of a complaint may quote the file, which does not belong in a log.
		return fmt.Errorf("%w (%s)", ErrCrashed, state)
	}
}

// childEnv withholds Stale's secrets.
func childEnv() (env []string) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME", "TMPDIR", "TESSDATA_PREFIX"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// firstWords keeps the start of what is written to it.
type firstWords struct{ kept []byte }

func (w *firstWords) Write(text []byte) (int, error) {
	const most = 1000
	w.kept = append(w.kept, text[:min(len(text), most-len(w.kept))]...)
	return len(text), nil
}

func (w *firstWords) String() string { return string(w.kept) }
