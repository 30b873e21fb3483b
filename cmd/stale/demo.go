package main

import (
	"context"

	"stale/handlers/mcp"
	"stale/memory/access"
	"stale/memory/demo"
	"stale/memory/ingest"
	"stale/memory/services"
)

const demoAgent = "claude"

func startDemo(ctx context.Context, in *installation, people *access.Service, baseURL string, terminal console) error {
	// The story has a clock of its own, so that it spans a month.
	clock := demo.NewClock()
	service, demoAccess := in.services(services.Options{BaseURL: baseURL, Now: clock.Now})
	defer service.Close()
	demoUser, err := demoAccess.Demo(ctx, demoAgent)
	if err != nil {
		return err
	}
	baker, err := demoAccess.DemoBakery(ctx)
	if err != nil {
		return err
	}
	inbox := ingest.New(service, in.ledger, ingest.Options{Log: in.log})
	defer inbox.Close()
	setup := demo.Setup{Memory: service, Access: demoAccess, Inbox: inbox, Reviewer: demoUser.Reviewer, Clock: clock}
	if err := demo.Seed(ctx, setup); err != nil {
		return err
	}
	setup.Reviewer = baker
	if err := demo.SeedBakery(ctx, setup); err != nil {
		return err
	}
	demoUser, err = people.Demo(ctx, demoAgent)
	if err != nil {
		return err
	}
	terminal.printf(`The demo is ready.

Sign in as its reviewer (the link works once):
  %s

API key of the vouching agent %q:
  %s

Connect Claude Code:
  claude mcp add --transport http %s %s --header "Authorization: Bearer %[3]s"

Once signed in, see a bakery in the middle of a recall:
  %[6]s/w/%[7]s/recalls

`, demoUser.SignInURL, demoAgent, demoUser.Key, mcp.ServerName, baseURL+mcp.Path, baseURL, access.BakerySlug)
	return nil
}
