package main

import (
	"log/slog"

	"stale/handlers/auth"
	"stale/handlers/auth/sso"
	"stale/memory/access"
)

type signInFlags struct {
	NoPasswords  bool            `help:"Turn passwords off, leaving single sign-on."`
	AllowDomain  []access.Domain `placeholder:"DOMAIN=SLUG[:ROLE]" help:"Let verified addresses in a domain join a workspace, as viewers or members."`
	TrustedProxy []string        `placeholder:"IP|CIDR" help:"Reverse proxies whose X-Forwarded-For header counts."`

	Google    clientFlags `embed:"" prefix:"google-"`
	GitHub    clientFlags `embed:"" prefix:"github-"`
	GitHubURL string      `name:"github-url" placeholder:"URL" help:"A GitHub Enterprise Server, in place of github.com."`

	OIDC       clientFlags `embed:"" prefix:"oidc-"`
	OIDCIssuer string      `name:"oidc-issuer" placeholder:"URL" help:"The issuer of any OpenID Connect provider."`
	OIDCLabel  string      `name:"oidc-label" placeholder:"NAME" help:"That provider's name on the sign-in page."`
}

type clientFlags struct {
	ClientID     string `placeholder:"ID" help:"The client that you registered with this provider."`
	ClientSecret string `placeholder:"SECRET" help:"Its secret. Prefer the variable, since other users can see a flag."`
}

func (f signInFlags) options(baseURL string, log *slog.Logger) auth.Options {
	options := auth.Options{
		BaseURL:        baseURL,
		NoPasswords:    f.NoPasswords,
		Domains:        f.AllowDomain,
		TrustedProxies: f.TrustedProxy,
		Log:            log,
	}
	// A provider with any flag set is passed on, so that one half set up is reported and not ignored.
	add := func(client clientFlags, config sso.Config) {
		config.ClientID = client.ClientID
		config.ClientSecret = client.ClientSecret
		if config != (sso.Config{Kind: config.Kind}) {
			options.Providers = append(options.Providers, config)
		}
	}
	add(f.OIDC, sso.Config{Kind: sso.OIDC, Issuer: f.OIDCIssuer, Label: f.OIDCLabel})
	add(f.Google, sso.Config{Kind: sso.Google})
	add(f.GitHub, sso.Config{Kind: sso.GitHub, Issuer: f.GitHubURL})
	return options
}
