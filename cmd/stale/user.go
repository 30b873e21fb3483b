package main

import (
	"context"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/services"
)

type userCommand struct {
	Add           userAddCommand       `cmd:"" help:"Add a person to a workspace, creating it if it is new. Reads the password from standard input."`
	Invite        userInviteCommand    `cmd:"" help:"Print an invitation link, for someone who chooses their own password or uses single sign-on."`
	ResetPassword resetPasswordCommand `cmd:"" help:"Set a person's password from standard input, and end their sessions."`
}

type membership struct {
	Workspace string      `required:"" placeholder:"SLUG" help:"The workspace's short name, as in /w/SLUG."`
	Email     string      `required:"" placeholder:"ADDRESS" help:"The person's email address."`
	Role      memory.Role `required:"" enum:"viewer,member,admin" placeholder:"ROLE" help:"viewer, member or admin."`
}

// withAccess runs one of the operator's commands.
func (g *Globals) withAccess(
	ctx context.Context, terminal console, baseURL string, use func(*access.Service) error,
) error {
	return g.withInstallation(ctx, terminal, func(in *installation) error {
		_, people := in.services(services.Options{BaseURL: baseURL})
		return use(people)
	})
}

type userAddCommand struct {
	Membership membership `embed:""`
}

func (c *userAddCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	password, err := readPassword(ctx, terminal)
	if err != nil {
		return err
	}
	return g.withAccess(ctx, terminal, "", func(people *access.Service) error {
		person, err := people.AddUser(ctx, c.Membership.Workspace, c.Membership.Email, password, c.Membership.Role)
		if err == nil {
			terminal.printf("%s has the %s role in %s.\n", person.Name, person.Role, person.Slug)
		}
		return err
	})
}

type userInviteCommand struct {
	Membership membership `embed:""`
	BaseURL    string     `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The address at which people reach Stale; ${default} by default."`
}

func (c *userInviteCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	baseURL, err := cleanBaseURL(c.BaseURL)
	if err != nil {
		return err
	}
	return g.withAccess(ctx, terminal, baseURL, func(people *access.Service) error {
		operator, err := people.Operator(ctx, c.Membership.Workspace)
		if err != nil {
			return err
		}
		link, err := people.Invite(ctx, operator, c.Membership.Email, c.Membership.Role)
		if err == nil {
			terminal.printf("%s\n", link)
		}
		return err
	})
}

type resetPasswordCommand struct {
	Email string `required:"" placeholder:"ADDRESS" help:"The address with which they sign in."`
}

func (c *resetPasswordCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	password, err := readPassword(ctx, terminal)
	if err != nil {
		return err
	}
	return g.withAccess(ctx, terminal, "", func(people *access.Service) error {
		err := people.ResetPassword(ctx, c.Email, password)
		if err == nil {
			terminal.printf(
				"The password of %s is reset. Their sessions have ended, and any single sign-on is disconnected.\n",
				c.Email,
			)
		}
		return err
	})
}
