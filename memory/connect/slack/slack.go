// Package slack reads a Slack workspace: its events, its history and its exports.
package slack

import (
	"strconv"

	"stale/memory/connect"
)

const (
	tokenField = "token"
	apiField   = "api_url"
)

type Connector struct{}

func (Connector) Kind() connect.Kind {
	return connect.Kind{
		Type:     "slack",
		Title:    "Slack",
		Places:   "channels",
		Archive:  "A Slack export (.zip)",
		Manifest: manifest,
		Summary:  "Reads messages, threads and files in the channels that its app is invited to.",
		Trusts:   "Full members, in channels that are not shared outside. Not guests, bots, or what anyone quotes or forwards.",
		Steps: []string{
			"At api.slack.com/apps, choose Create New App, then From a manifest, and paste the manifest.",
			"Install the app. Enter its signing secret (Basic Information) and its bot token (OAuth & Permissions) here.",
			"Under Event Subscriptions, press Retry beside the request URL, so that Slack verifies it.",
			"In each channel to be read, send /invite @Stale. Then pick the channels here.",
		},
		Fields: []connect.Field{
			{Name: connect.SecretField, Label: "Signing secret", Secret: true},
			{
				Name:    tokenField,
				Label:   "Bot token",
				Help:    "It starts with xoxb-. Without it Stale cannot tell who is a member, and trusts nobody.",
				Secret:  true,
				ForPull: true,
			},
			{Name: apiField, Label: "API address", Default: "https://slack.com/api", Address: true, URL: true, Optional: true},
		},
	}
}

func manifest(hookURL string) string {
	return `{
  "display_information": {"name": "Stale", "description": "Keeps what agents know current"},
  "features": {"bot_user": {"display_name": "Stale"}},
  "oauth_config": {"scopes": {"bot": [
    "channels:history", "channels:read", "groups:history", "groups:read", "users:read", "files:read"
  ]}},
  "settings": {
    "event_subscriptions": {
      "request_url": ` + strconv.Quote(hookURL) + `,
      "bot_events": ["message.channels", "message.groups", "channel_id_changed"]
    },
    "token_rotation_enabled": false
  }
}`
}
