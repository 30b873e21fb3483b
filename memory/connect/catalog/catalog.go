// Package catalog lists the connectors that Stale ships with.
package catalog

import (
	"stale/memory/connect"
	"stale/memory/connect/email"
	"stale/memory/connect/github"
	"stale/memory/connect/jira"
	"stale/memory/connect/notion"
	"stale/memory/connect/slack"
	"stale/memory/connect/webhook"
)

// All returns them in the order that Settings offers them.
func All() []connect.Connector {
	return []connect.Connector{
		slack.Connector{},
		github.Connector{},
		jira.Connector{},
		notion.Connector{},
		email.Connector{},
		webhook.Connector{},
	}
}
