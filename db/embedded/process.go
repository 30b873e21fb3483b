package embedded

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	stopTimeout = time.Minute
	tailLines   = 12
)

// process is a server that may outlive the process that started it.
//
// The server inherits a lock on its pid file, so the lock is held exactly as long as the server or
// a child of it lives. A bare pid could not say that: after a reboot it names some other program.
type process struct {
	pidFile, logFile string
}

func (p process) running() (bool, error) {
	probe := flock.New(p.pidFile)
	free, err := probe.TryRLock()
	if err != nil {
		return false, fmt.Errorf("check %s: %w", p.pidFile, err)
	}
	return !free, probe.Unlock()
}

func (p process) start(cmd *exec.Cmd) error {
	// The log of the run before says why it ended.
	if err := os.Rename(p.logFile, p.logFile+".1"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	log, err := os.OpenFile(p.logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	pid, err := os.OpenFile(p.pidFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer pid.Close()
	if err := syscall.Flock(int(pid.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", p.pidFile, err)
	}

	cmd.Stdout = log
	cmd.Stderr = log
	cmd.ExtraFiles = []*os.File{pid}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true // out of reach of the terminal's Ctrl-C
	if err := startCommand(cmd); err != nil {
		return fmt.Errorf("run %s: %w", cmd.Path, err)
	}
	_, err = fmt.Fprintln(pid, cmd.Process.Pid)
	if err != nil {
		err = errors.Join(err, cmd.Process.Kill()) // nobody could find it to stop it
	}
	go func() { _ = cmd.Wait() }() // only reaps: an exit is noticed through the lock
	return err
}

func (p process) pid() (int, error) {
	text, err := os.ReadFile(p.pidFile)
	if err != nil {
		return 0, err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || pid <= 1 {
		return 0, fmt.Errorf("a server is running but %s does not name it: stop it by hand", p.pidFile)
	}
	return pid, nil
}

func (p process) stop(clean, forced syscall.Signal) error {
	for _, signal := range []syscall.Signal{clean, forced} {
		if running, err := p.running(); err != nil || !running {
			return err
		}
		pid, err := p.pid()
		if err != nil {
			return err
		}
		if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("signal process %d: %w", pid, err)
		}
		for deadline := time.Now().Add(stopTimeout); time.Now().Before(deadline); time.Sleep(pollInterval) {
			if running, err := p.running(); err != nil || !running {
				return err
			}
		}
	}
	return fmt.Errorf("the process named in %s does not stop: see %s", p.pidFile, p.logFile)
}

func (p process) logTail() string {
	text, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return tail(text)
}

// tail indents the last lines of a program's output, to quote in an error.
func tail(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}

// serverEnv withholds Stale's secrets, and variables such as PGPORT that would reconfigure a server.
func serverEnv() []string {
	env := []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
