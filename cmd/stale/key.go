package main

import (
	"context"

	"stale/memory"
	"stale/memory/access"
)

type keyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Print a new API key for an agent. It is not shown again."`
}

type keyCreateCommand struct {
	Workspace string      `required:"" placeholder:"SLUG" help:"The workspace's short name, as in /w/SLUG."`
	Name      string      `required:"" placeholder:"AGENT" help:"The agent. A second key with the same name is the same agent."`
	Role      memory.Role `default:"member" enum:"viewer,member" placeholder:"ROLE" help:"viewer or member; ${default} by default. MCP needs member."`
	Vouch     bool        `help:"Let a new agent register sources as trusted. This cannot be changed later."`
}

func (c *keyCreateCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	return g.withAccess(ctx, terminal, "", func(people *access.Service) error {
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
		return nil
	})
}
