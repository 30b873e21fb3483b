package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"stale/db/backup"
	"stale/db/postgres"
	"stale/memory/access"
	"stale/memory/ledger"
	"stale/memory/services"
)

type restoreCommand struct {
	File    string `arg:"" placeholder:"FILE" help:"A file that stale backup wrote."`
	Check   bool   `help:"Only check that the file is whole, and that this Stale can read it."`
	NoPause bool   `help:"Let actions run at once. Use it only if Stale was stopped before the backup, as for a move."`
}

// Run reads the whole file before it opens a store, so that a bad one leaves no trace.
func (c *restoreCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	file, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := postgres.CheckBackup(file); err != nil {
		return err
	}
	taken := file.TakenAt.Format(time.RFC3339)
	if c.Check {
		terminal.printf(
			"%s: a whole backup as of %s (workspaces: %d, rows: %d)\n", c.File, taken, file.Rows("workspaces"),
			file.Rows(""),
		)
		return nil
	}
	return g.withInstallation(ctx, terminal, func(in *installation) error {
		load := in.ledger.LoadToPause
		if c.NoPause {
			load = in.ledger.Load
		}
		foreign, err := load(ctx, file)
		if err != nil {
			return fmt.Errorf("restore %s: %w", c.File, err)
		}
		if len(foreign) > 0 {
			terminal.notef("These tables are not Stale's, and were left out: %s.\n", strings.Join(foreign, ", "))
		}
		if file.Key != "" && file.Key != access.Fingerprint(in.secret) {
			terminal.notef("The secret key is not the one that the backup was made under. Put that one in %s before serving, "+
				"or else enter the credentials of connectors and notifications again. Nothing else depends on it.\n", g.keyLocation(true))
		}
		terminal.notef(
			"Whatever happened after %s is unknown here. Before agents return, check for actions that ran, keys that were revoked and text that was erased since.\n",
			taken,
		)
		if file.Rows("workspaces") == 0 {
			return nil
		}
		if err := (workspaceChoice{}).eachIn(ctx, in, terminal, "restored", (*services.Services).Rebuild); err != nil {
			return fmt.Errorf("the backup is in Postgres, but its graphs are not all built: %w", err)
		}
		service, _ := in.services(services.Options{})
		if err := in.pauseRestored(ctx, service); err != nil || c.NoPause {
			return err
		}
		terminal.notef("Every workspace is paused, so no action can run until one of its admins resumes it.\n")
		return nil
	})
}

// pauseRestored pauses the workspaces that a restore has brought back. A server does so before it serves, in case the
// restore was cut short.
func (in *installation) pauseRestored(ctx context.Context, service *services.Services) error {
	restored, err := in.ledger.WorkspacesToPause(ctx)
	if err != nil {
		return err
	}
	for _, workspace := range restored {
		err := service.Firewall.PauseRestored(ctx, workspace.WorkspaceID, workspace.BackedUpAt)
		if _, broken := errors.AsType[*ledger.BrokenChainError](err); broken {
			// It gives no verdict at all, and need not keep the others from being served.
			in.log.WarnContext(ctx, "a restored workspace cannot be read", "workspace", workspace.Slug, "cause", err)
			continue
		}
		if err == nil {
			err = in.ledger.UnmarkWorkspaceToPause(ctx, workspace.WorkspaceID)
		}
		if err != nil {
			return fmt.Errorf("pause the restored workspace %s: %w", workspace.Slug, err)
		}
	}
	return nil
}

// keyLocation says where the secret key is kept.
func (g *Globals) keyLocation(keyExists bool) string {
	if g.SecretKey != "" || !keyExists {
		return "STALE_SECRET_KEY"
	}
	return filepath.Join(g.Data, access.SecretFile)
}
