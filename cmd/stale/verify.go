package main

import (
	"context"
	"errors"
	"fmt"

	"stale/memory"
	"stale/memory/ledger"
	"stale/memory/services"
)

// workspaceChoice narrows a command that would otherwise go through every workspace.
type workspaceChoice struct {
	Only string `placeholder:"SLUG" help:"Only this workspace."`
}

type verifyCommand struct{ workspaceChoice }

func (c *verifyCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	return c.each(ctx, g, terminal, "sound", (*services.Services).Verify)
}

type rebuildCommand struct{ workspaceChoice }

func (c *rebuildCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	return c.each(ctx, g, terminal, "rebuilt", (*services.Services).Rebuild)
}

type workspaceTask func(*services.Services, context.Context, string) (memory.Head, error)

func (c workspaceChoice) each(ctx context.Context, g *Globals, terminal console, done string, do workspaceTask) error {
	if err := g.requireInstallation(ctx); err != nil {
		return err
	}
	return g.withInstallation(ctx, terminal, func(in *installation) error { return c.eachIn(ctx, in, terminal, done, do) })
}

// eachIn prints a line for each workspace, and carries on past one that fails.
func (c workspaceChoice) eachIn(
	ctx context.Context, in *installation, terminal console, done string, do workspaceTask,
) error {
	service, _ := in.services(services.Options{})
	var visited, failed int
	err := in.ledger.EachWorkspace(ctx, func(id, slug string) {
		if c.Only != "" && slug != c.Only {
			return
		}
		visited++
		head, err := do(service, ctx, id)
		if err != nil {
			failed++
			terminal.printf("%s: %v%s\n", slug, err, remedy(err))
			return
		}
		terminal.printf(
			"%s: %s at revision %d (versions: %d, ledger hash: %s)\n", slug, done, head.Revision, head.Totals.Versions,
			head.Hash,
		)
	})
	switch {
	case err != nil:
		return err
	case failed > 0:
		return fmt.Errorf("%d of %d workspaces failed", failed, visited)
	case visited == 0 && c.Only != "":
		return fmt.Errorf("there is no workspace %q", c.Only)
	case visited == 0:
		terminal.notef("There are no workspaces yet. If there should be, check --data and --database-url.\n")
	}
	return nil
}

func remedy(err error) string {
	if _, broken := errors.AsType[*ledger.BrokenChainError](err); broken {
		return "; restore a backup from before it"
	}
	if errors.Is(err, ledger.ErrGraphDamaged) {
		return "; run stale rebuild"
	}
	return ""
}
