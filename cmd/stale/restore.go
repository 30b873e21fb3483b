package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"stale/db/backup"
	"stale/db/postgres"
	"stale/memory/access"
	"stale/memory/services"
)

type restoreCommand struct {
	File  string `arg:"" placeholder:"FILE" help:"A file that stale backup wrote."`
	Check bool   `help:"Only check that the file is whole, and that this Stale can read it."`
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
		foreign, err := in.ledger.Load(ctx, file)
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
		return nil
	})
}

// keyLocation says where the secret key is kept.
func (g *Globals) keyLocation(keyExists bool) string {
	if g.SecretKey != "" || !keyExists {
		return "STALE_SECRET_KEY"
	}
	return filepath.Join(g.Data, access.SecretFile)
}
