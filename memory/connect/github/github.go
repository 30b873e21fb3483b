// Package github reads issues, pull requests, discussions and their comments.
package github

import "stale/memory/connect"

const (
	tokenField   = "token"
	membersField = "members"
	apiField     = "api_url"
	eventHeader  = "X-GitHub-Event"
)

type Connector struct{}

func (Connector) Kind() connect.Kind {
	return connect.Kind{
		Type:    "github",
		Title:   "GitHub",
		Places:  "repositories",
		Headers: []string{eventHeader},
		Summary: "Reads issues, pull requests, discussions and their comments.",
		Trusts:  "Owners, members and collaborators, and only when whoever edited the text is one too. Not bots, apps, or what anyone quotes.",
		Steps: []string{
			"In the settings of a repository or an organisation, add a webhook with the hook's address and the secret.",
			"Choose the events Issues, Issue comments, Pull requests, Pull request reviews, Pull request review comments, Discussions and Discussion comments.",
			"Make a fine-grained token that can read Issues and Pull requests, and enter it here. Then pick the repositories.",
		},
		Fields: []connect.Field{
			{Name: connect.SecretField, Label: "Webhook secret", Secret: true, Generated: true},
			{
				Name:    tokenField,
				Label:   "Access token",
				Help:    "GitHub does not repeat a delivery that failed. With a token, Stale also polls.",
				Secret:  true,
				ForPull: true,
			},
			{
				Name:     membersField,
				Label:    "Also trust",
				Help:     "Logins, separated by commas. GitHub can show someone whose membership is private as an outsider.",
				Optional: true,
			},
			{
				Name:     apiField,
				Label:    "API address",
				Help:     "For Enterprise Server, https://HOST/api/v3.",
				Default:  "https://api.github.com",
				Address:  true,
				URL:      true,
				Optional: true,
			},
		},
	}
}
