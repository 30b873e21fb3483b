package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"stale/memory"
)

const (
	// fullSpace is the free space below which a disk counts as full. Postgres stops if it cannot add 16 MB to its log.
	fullSpace = 64 << 20
	// roomInterval is how long a check of room holds. It writes to disk, and anyone may ask for /readyz.
	roomInterval = 5 * time.Second
)

// roomCheck remembers whether the stores had room when they were last asked.
type roomCheck struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

// ready fails unless both stores answer and can take a write.
func (in *installation) ready(ctx context.Context) error {
	if err := errors.Join(in.ledger.Ping(ctx), in.graphs.Ping(ctx)); err != nil {
		return err
	}
	in.room.mu.Lock()
	defer in.room.mu.Unlock()
	if time.Since(in.room.at) > roomInterval {
		err := errors.Join(checkFolderRoom(in.postgresFolder), in.ledger.CheckRoom(ctx), in.graphs.CheckRoom(ctx))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		in.room.at = time.Now()
		in.room.err = err
	}
	return in.room.err
}

func checkFolderRoom(folder string) error {
	if folder == "" {
		return nil
	}
	free, err := freeSpace(folder)
	if err == nil && free < fullSpace {
		return fmt.Errorf("%w: %s has only %s free", memory.ErrFull, folder, humanize.IBytes(free))
	}
	return err
}

func freeSpace(folder string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(folder, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
