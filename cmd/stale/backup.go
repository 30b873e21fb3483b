package main

import (
	"context"
	"errors"
	"time"

	"stale/db/backup"
	"stale/db/embedded"
	"stale/db/postgres"
	"stale/memory/access"
)

type backupCommand struct {
	File string `arg:"" placeholder:"FILE" help:"Where to write it, or - for standard output."`
}

// Run opens Postgres alone, and does not migrate it, so it works while FalkorDB is down and before an upgrade.
func (c *backupCommand) Run(ctx context.Context, g *Globals, terminal console) (err error) {
	if err := g.requireInstallation(ctx); err != nil {
		return err
	}
	key, err := access.StoredSecret(g.SecretKey, g.Data)
	if err != nil {
		return err
	}
	url := g.DatabaseURL
	if url == "" {
		servers, startErr := embedded.Start(
			ctx, embedded.Options{Dir: g.Data, Postgres: true, Progress: terminal.Err, Log: g.logger(terminal.Err)},
		)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, servers.Close()) }()
		url = servers.DatabaseURL
	}
	fill := func(to *backup.Writer) error {
		to.Key = access.Fingerprint(key)
		return postgres.Dump(ctx, url, to)
	}
	var manifest backup.Manifest
	report := terminal.printf
	if c.File == "-" {
		report = terminal.notef
		manifest, err = backup.Write(terminal.Out, fill)
	} else {
		manifest, err = backup.WriteFile(c.File, fill)
	}
	if err != nil {
		return err
	}
	report(
		"%s: backed up as of %s (workspaces: %d, rows: %d)\n", c.File, manifest.TakenAt.Format(time.RFC3339),
		manifest.Rows("workspaces"), manifest.Rows(""),
	)
	terminal.notef("The backup is not encrypted, and does not hold the secret key. Keep a copy of %s apart from it: "+
		"without the key, the credentials of connectors and notifications must be entered again.\n", g.keyLocation(key != nil))
	return nil
}
