package api

import "stale/memory/connect"

func IntegrationOperations(integrations *connect.Service) []Operation {
	return []Operation{{
		Name: "add_integration", Method: post, Path: "/integrations", Binding: bind(integrations.Create),
		Summary: "Connect an outside service, whose deliveries then go to webhook_url. Only a signed-in admin may.",
	}}
}
