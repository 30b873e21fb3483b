package activity

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/views/ui"
)

func TestSentences(t *testing.T) {
	fact := func(content string) *memory.Node { return &memory.Node{Kind: graph.Fact, Content: content} }
	belief := func(content string) *memory.Node { return &memory.Node{Kind: graph.Belief, Content: content} }
	event := func(verb memory.Verb, subject string, count int) *memory.Event {
		return &memory.Event{Verb: verb, Subject: subject, Count: count}
	}
	mail, replace := &memory.Source{Name: "Mail"}, &reports.ItemSubject{Kind: memory.ItemReplace, Content: "B"}
	for want, entry := range map[string]reports.ActivityRow{
		"recorded the fact A and 1,199 more":     {Event: event(memory.VerbRemembered, "", 1200), Node: fact("A")},
		"replaced A with B":                      {Event: event(memory.VerbReplaced, "", 1), Old: fact("A"), Node: fact("B")},
		"corrected A to B":                       {Event: event(memory.VerbCorrected, "", 1), Old: fact("A"), Node: fact("B")},
		"rechecked A":                            {Event: event(memory.VerbRechecked, "", 1), Old: belief("A"), Node: belief("A")},
		"reworded A as B":                        {Event: event(memory.VerbRechecked, "", 1), Old: belief("A"), Node: belief("B")},
		"changed the call of A":                  {Event: event(memory.VerbRechecked, "", 1), Old: &memory.Node{Content: "A"}, Node: &memory.Node{Content: "A", Payload: []byte(`{"a":1}`)}},
		"reinstated A":                           {Event: event(nodes.VerbReinstated, "", 1), Node: belief("A")},
		"quarantined Mail and 2 more":            {Event: event(memory.VerbQuarantined, "", 3), Source: mail},
		"asked to replace A with B":              {Event: event(memory.VerbReviewFiled, "", 1), Item: replace, Node: fact("A"), Source: mail},
		"snoozed the request to trust Mail":      {Event: event(memory.VerbReviewSnoozed, "", 1), Item: &reports.ItemSubject{Kind: memory.ItemTrust}, Source: mail},
		"added the member ben@example.com":       {Event: event("member.added", "ben@example.com", 1)},
		"created a key for billing":              {Event: event("key.created", "agent:billing", 1), Source: &memory.Source{Name: "billing"}},
		"changed the settings":                   {Event: event(memory.VerbSettingsChanged, "", 1)},
		"signed off the recall notice r1":        {Event: event("recall_notice.signed-off", "r1", 1)},
		"recorded “ping”":                        {Event: event("ping", "", 1)},
		"archived the node that-is-not-recorded": {Event: event("node.archived", "that-is-not-recorded", 1)},
	} {
		var words []string
		for _, p := range predicate(ui.Workspace{Slug: "acme"}, entry) {
			words = append(words, p.words)
		}
		assert.Equal(t, want, strings.Join(words, " "))
	}
}

func TestNoCellOfAnExportIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "＝1": "'＝1",
		"\t=1": "\t'=1", "a;=1": "a;'=1", "a\n=1": "a\n'=1", `"=1`: `'"=1`,
		`a = "b", c-d`: `a = "b", c-d`, "ana@example.com": "ana@example.com",
	} {
		var file bytes.Buffer
		entry := reports.ActivityRow{
			Event: &memory.Event{Actor: text, ActorName: text, Verb: memory.Verb(text), Subject: text, Note: text},
			About: text,
			Node:  &memory.Node{Content: text},
		}
		require.NoError(t, CSV.Write(&file, []reports.ActivityRow{entry}))
		row, err := csv.NewReader(&file).Read()
		require.NoError(t, err)
		require.Len(t, row, len(strings.Split(CSV.Preamble, ",")))
		assert.Equal(t, []string{want, want, want, want, want, "0", want}, row[2:9])
	}
}
