package main

import (
	"context"

	"stale/memory/mailer"
)

type mailFlags struct {
	SMTPURL  string `name:"smtp-url" placeholder:"URL" help:"A mail server, as smtp://USER:PASSWORD@HOST:587 or smtps://…. Prefer the variable, since other users can see a flag. Without one, Stale sends no mail."`
	SMTPFrom string `name:"smtp-from" placeholder:"ADDRESS" help:"The sender of Stale's mail."`
}

func (f mailFlags) open() (*mailer.Server, error) { return mailer.Open(f.SMTPURL, f.SMTPFrom) }

func (c *diagnosis) mail(ctx context.Context, flags mailFlags) {
	const subject = "Mail"
	server, err := flags.open()
	if server != nil {
		err = server.Check(ctx)
	}
	switch {
	case err != nil:
		c.fault(subject, "%v\nCheck STALE_SMTP_URL and STALE_SMTP_FROM.", err)
	case server == nil:
		c.ok(subject, "no server is named, so none is sent")
	default:
		c.ok(subject, "%s lets Stale in; nothing was sent", server.Address())
	}
}
