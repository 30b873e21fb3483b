// Package reference shows the agents' tools, as a page and as Markdown.
package reference

import (
	"fmt"
	"strings"
)

type Tool struct {
	Name, Route, Summary string
	Fields               []Field
	// Examples holds arguments, as JSON.
	Examples []string
}

type Field struct {
	Name, Type, Meaning string
	Required            bool
}

const (
	aboutRoutes = "Each tool has a route that takes the same JSON, and never shortens its answer. There, ID goes in the path, " +
		"a GET takes its fields in the query string, and propose_action also needs \"kind\": \"action\"."
	aboutExamples = "The examples run from top to bottom, with the key of an agent that vouches."
)

func Markdown(tools []Tool) string {
	var page strings.Builder
	fmt.Fprintf(
		&page, "<!-- Generated from handlers/api by make generate. -->\n\n# Tools\n\n%s\n%s\n\n", aboutRoutes,
		aboutExamples,
	)
	page.WriteString(
		"See [Agents](agents.md) for the loop, and [REST and MCP](api.md) for conventions, errors and limits.\n\n| Tool | Route |\n| --- | --- |\n",
	)
	for _, tool := range tools {
		fmt.Fprintf(&page, "| [`%[1]s`](#%[1]s) | `%s` |\n", tool.Name, tool.Route)
	}
	for _, tool := range tools {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", tool.Name, tool.Summary)
		if len(tool.Fields) > 0 {
			page.WriteString("\n| Field | Type | Meaning |\n| --- | --- | --- |\n")
		}
		for _, field := range tool.Fields {
			name := "`" + field.Name + "`"
			if field.Required {
				name += " (required)"
			}
			fmt.Fprintf(&page, "| %s | %s | %s |\n", name, field.Type, field.Meaning)
		}
		for _, example := range tool.Examples {
			fmt.Fprintf(&page, "\n```json\n%s\n```\n", example)
		}
	}
	return page.String()
}
