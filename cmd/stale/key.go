package main

import (
	"context"

	"stale/memory"
	"stale/memory/runs"
	"stale/memory/services"
)

type keyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Print a new API key for an agent. It is not shown again."`
}

type keyCreateCommand struct {
	Workspace string      `required:"" placeholder:"SLUG" help:"The workspace's short name, as in /w/SLUG."`
	Name      string      `required:"" placeholder:"AGENT" help:"The agent. A second key with the same name is the same agent."`
	Role      memory.Role `default:"member" enum:"viewer,member" placeholder:"ROLE" help:"viewer or member; ${default} by default. MCP needs member."`
	Vouch     bool        `help:"Let a new agent register sources as trusted. This cannot be changed later."`
	TrustUser bool        `help:"Trust what the agent's user types, in runs. Leave it off if outsiders can talk to the agent."`
}

func (c *keyCreateCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	return g.withInstallation(ctx, terminal, func(in *installation) error {
		m, people := in.services(services.Options{})
		key, err := people.CreateKey(ctx, c.Workspace, c.Name, c.Role, c.Vouch)
		if err != nil {
			return err
		}
		terminal.printf("%s\n", key.Secret)
		switch {
		case key.NewAgent && !key.Vouches:
			terminal.notef(
				"%s does not vouch, so its facts stay tainted until a person trusts their source. An agent created with --vouch can register trusted sources.\n",
				c.Name,
			)
		case key.Vouches && !c.Vouch:
			terminal.notef("%s already vouches, and so does this key.\n", c.Name)
		}
		if !c.TrustUser {
			return nil
		}
		operator, err := people.Operator(ctx, c.Workspace)
		if err != nil {
			return err
		}
		_, err = m.Runs.SetUserTrust(ctx, operator, runs.UserTrust{Agent: key.Caller.Source, Trust: memory.Trusted})
		return err
	})
}
