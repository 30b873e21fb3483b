package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"stale/db/embedded"
	"stale/db/falkor"
	"stale/db/postgres"
	"stale/memory/access"
	"stale/memory/mailer"
	"stale/memory/services"
)

// installation is both stores, open, with the secret key that goes with them.
type installation struct {
	ledger *postgres.Store
	graphs *falkor.Store
	secret []byte
	log    *slog.Logger
	// mailer is set only for serving, and only if the operator names one.
	mailer *mailer.Server
	// postgresFolder is empty unless Postgres is embedded.
	postgresFolder string
	room           roomCheck

	closers []func() error
}

// withInstallation opens the stores for as long as use runs, starting the embedded ones if it must.
func (g *Globals) withInstallation(ctx context.Context, terminal console, use func(*installation) error) (err error) {
	in := &installation{log: g.logger(terminal.Err)}
	defer func() {
		for _, closer := range slices.Backward(in.closers) {
			err = errors.Join(err, closer())
		}
	}()
	in.secret, err = access.LoadSecret(g.SecretKey, g.Data)
	if err != nil {
		return err
	}
	servers := &embedded.Servers{}
	if g.DatabaseURL == "" || g.FalkorDBURL == "" {
		options := embedded.Options{
			Dir:      g.Data,
			Postgres: g.DatabaseURL == "",
			FalkorDB: g.FalkorDBURL == "",
			Progress: terminal.Err,
			Log:      in.log,
		}
		servers, err = embedded.Start(ctx, options)
		if err != nil {
			return err
		}
		in.closers = append(in.closers, servers.Close)
	}
	if g.DatabaseURL == "" {
		in.postgresFolder = g.Data
	}
	in.ledger, err = postgres.Open(ctx, cmp.Or(g.DatabaseURL, servers.DatabaseURL))
	if err != nil {
		return err
	}
	in.onClose(in.ledger.Close)
	in.graphs, err = falkor.Open(ctx, cmp.Or(g.FalkorDBURL, servers.FalkorURL))
	if err != nil {
		return err
	}
	in.closers = append(in.closers, in.graphs.Close)
	return use(in)
}

// requireInstallation keeps a command that only works on what is there from starting a new one in a mistyped folder or database.
func (g *Globals) requireInstallation(ctx context.Context) error {
	place := g.Data
	installed := embedded.HasPostgres(g.Data)
	if g.DatabaseURL != "" {
		found, err := postgres.Inspect(ctx, g.DatabaseURL)
		if err != nil {
			return err
		}
		place = "that database"
		installed = found.Applied > 0
	}
	if !installed {
		return fmt.Errorf("there is no installation in %s; check --data and --database-url", place)
	}
	return nil
}

func (in *installation) onClose(do func()) {
	in.closers = append(in.closers, func() error {
		do()
		return nil
	})
}

// services fills in what the options leave to the installation.
func (in *installation) services(options services.Options) (*services.Services, *access.Service) {
	options.Log = in.log
	service := services.New(in.ledger, in.graphs, options)
	in.onClose(service.Close)
	accessOptions := access.Options{
		Secret:  in.secret,
		BaseURL: options.BaseURL,
		Mailer:  in.mailer,
		Now:     options.Now,
		Log:     in.log,
	}
	return service, access.New(in.ledger, service, accessOptions)
}

// compareSecretKey only warns, since an operator may have meant to change the key.
func (in *installation) compareSecretKey(ctx context.Context) error {
	differs, err := in.ledger.NoteSecretKey(ctx, access.Fingerprint(in.secret))
	if differs {
		in.log.WarnContext(
			ctx,
			"the secret key is not the one that this database was last served with, so sessions and stored credentials from before will not work here; give every server the same STALE_SECRET_KEY",
		)
	}
	return err
}
