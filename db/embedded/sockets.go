package embedded

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// A socket's whole path must fit in 104 bytes, and pass unquoted through URLs and Postgres's settings.
var fitsSocket = regexp.MustCompile(`^[A-Za-z0-9/._-]{1,85}$`)

// socketDir returns the private folder for a server's socket: the one that holds link if its path will
// do, or else a temporary one, which link then names for the other processes.
func socketDir(link string) (string, error) {
	if dir, err := os.Readlink(link); err == nil {
		return dir, nil
	}
	if dir := filepath.Dir(link); fitsSocket.MatchString(dir) {
		return dir, nil
	}
	dir, err := os.MkdirTemp("/tmp", socketDirPrefix(link)) // not TMPDIR, which may itself be too long
	if err != nil {
		return "", fmt.Errorf("create a folder for the socket: %w", err)
	}
	return dir, os.Symlink(dir, link)
}

// socketDirPrefix ties a temporary folder to the place of the link that it was made for.
func socketDirPrefix(link string) string {
	digest := sha256.Sum256([]byte(link))
	return fmt.Sprintf("stale-%x-", digest[:8])
}

// removeSocketDir leaves a folder that was made for another link. A copy of a running data folder has the original's
// links, and their sockets are in use.
func removeSocketDir(link string) error {
	if dir, err := os.Readlink(link); err == nil && strings.HasPrefix(filepath.Base(dir), socketDirPrefix(link)) {
		// Only files that a server creates are removed, since the link could have been pointed anywhere.
		for _, name := range []string{falkorSocket, postgresSocket, postgresSocket + ".lock", ""} {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
	return removeIfPresent(link)
}

// privateDir makes sure that a folder of Stale's own exists and that no other user can enter it.
func privateDir(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("create a folder for the embedded stores: %w", err)
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder: move it away, or choose another data folder with --data", dir)
	case owner(info) != os.Geteuid():
		return fmt.Errorf(
			"%s belongs to user %d: run Stale as that user, or choose another data folder with --data", dir,
			owner(info),
		)
	case info.Mode().Perm() != 0o700:
		return os.Chmod(dir, 0o700) //nolint:gosec // a folder needs its search bit
	}
	return nil
}

func owner(info fs.FileInfo) int {
	return int(info.Sys().(*syscall.Stat_t).Uid)
}
