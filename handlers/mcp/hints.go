package mcp

import (
	"cmp"

	"github.com/google/jsonschema-go/jsonschema"
)

// hints holds all that a model is told of a field, by its name or by tool and name. Every conversation pays for these
// words, so a field that its name or its tool's summary explains has none. The reference has the full meanings.
var hints = map[string]string{
	"register_source.id":             "Your choice; makes a retry safe",
	"register_source.lifetime":       "How long its facts hold, e.g. 30d",
	"remember.id":                    "Your choice",
	"remember.quote":                 "The source's exact words",
	"remember.keep_both":             "Skip the comparison",
	"remember.supports":              "Those of depends_on it could do without",
	"remember.measures":              "What it is evidence of",
	"propose_action.payload":         `The exact call: {"tool": name, "input": arguments}`,
	"resolve.depends_on":             "The whole new list",
	"update_fact.correction":         "It was wrong all along",
	"update_fact.new_id":             "Your choice",
	"register_source.trust":          "trusted only for your own team and systems",
	"register_source.type":           "e.g. email, ticket, api",
	"remember.content":               "One statement that stands alone",
	"remember.source_id":             "From register_source or list_sources",
	"propose_action.content":         "In words a reviewer can judge",
	"execute_action.payload":         "Must equal the proposed one",
	"execute_action.idempotency_key": "Any string; makes a retry safe",
	"report_outcome.external_ref":    "The other system's id for it",
	"update_fact.valid_from":         "When it takes effect, if later; RFC 3339",
	"depends_on":                     "Node ids",
	"basis":                          "As you last saw it; refuses if it has moved",
	"cursor":                         "The last page's next_cursor",
	"about":                          "Ids of things, e.g. batches",
	"as_of":                          "Revision or time",
	"confidence":                     "0 to 1",
	"observed_at":                    "When it was said; RFC 3339",
	"valid_until":                    "When the fact expires; RFC 3339",
	"wait":                           "Seconds, up to 50",
	"match":                          "all: every word, newest first",
}

// abridge leaves a tool's schema with only its hints.
func abridge(tool string, schema *jsonschema.Schema) {
	// An unknown field is still refused, with the names of those that there are.
	schema.AdditionalProperties = nil
	for name, property := range schema.Properties {
		property.Description = cmp.Or(hints[tool+"."+name], hints[name])
	}
}
