package nodes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func awkwardTexts() []string {
	var controls strings.Builder
	for r := rune(1); r < 0xa1; r++ {
		controls.WriteRune(r)
	}
	return []string{
		"no\u00a0break", "family 👨\u200d👩\u200d👧", "escape \x1b[31m", `back\slash \u00a0 \n \" \\`, `ends in a backslash\`,
		`"}) DETACH DELETE n //`, `'; DROP TABLE ledger; --`, "$generation CYPHER x=1", "/* open", "line\r\nbreak\ttab",
		"<script>alert(1)</script>", "\u202eright to left שלום", "\ufeffmark \u2028 \U0010ffff", "  spaces  ", "null", "1.0",
		controls.String(), strings.Repeat("é", 1000),
	}
}

func TestTextComesBackExactly(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("target", "target", memorytest.Team)
	texts, items := awkwardTexts(), []string{}
	payload := func(text string) []byte {
		encoded, err := json.Marshal(struct {
			Text string `json:"text"`
		}{text})
		require.NoError(t, err)
		return encoded
	}
	for i, text := range texts {
		id := fmt.Sprint(i)
		memorytest.Must(w, w.Trust.RegisterSource, w.Agent, trust.NewSource{ID: "s" + id, Name: text, Type: text, URL: text})
		said := nodes.Attribution{Quote: text, Author: text, URL: text}
		memorytest.Must(
			w, w.Nodes.Remember, w.Agent,
			nodes.Statement{ID: "f" + id, Kind: graph.Fact, Content: text, SourceID: "s" + id, Attribution: said},
		)
		action := memorytest.Must(
			w, w.Nodes.Propose, w.Agent,
			nodes.NewAction{ID: "a" + id, Content: text, DependsOn: []string{"f" + id}, Payload: payload(text)},
		)
		memorytest.Must(
			w, w.Firewall.Approve, w.Reviewer,
			firewall.NewApproval{ID: action.ID, AncestryHash: action.Verdict.AncestryHash, Note: text},
		)
		items = append(items, w.Replace("target", "", text, memorytest.Stranger).ReviewID)
	}
	for range 2 {
		for i, text := range texts {
			why := memorytest.Must(
				w, w.Nodes.Why, w.Agent, nodes.LineageQuery{NodeQuery: memory.NodeQuery{ID: fmt.Sprint("a", i)}},
			)
			fact, source := why.Ancestors[0], why.Sources[0]
			item := memorytest.Must(w, w.Review.Item, w.Agent, memory.IDQuery{ID: items[i]})
			for _, got := range []string{why.Node.Content, why.Verdict.Approval.Note, fact.Content, fact.Quote, fact.Author, fact.URL, source.Name, source.Type, source.URL, item.New.Content} {
				require.Equal(t, text, got)
			}
			require.Equal(t, payload(text), []byte(why.Node.Payload))
			require.Contains(
				t, memorytest.RefsOf(memorytest.Must(w, w.Nodes.Search, w.Reviewer, nodes.Search{Query: text}).Nodes),
				fact.Ref,
			)
			require.NotZero(t, memorytest.Must(w, w.Trust.Sources, w.Reviewer, trust.SourcesQuery{Query: text}).Total, text)
		}
		_, err := w.Rebuild(t.Context(), w.Agent.WorkspaceID)
		require.NoError(t, err)
	}
	_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
}

func TestSearchFindsWhatPeopleType(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	for id, content := range map[string]string{
		"price": "The renewal price is $9,000", "vendor": "Acme-Corp bills a@b.com", "chinese": "续约价格是九千",
		"cafe": "Café Straße opens", "other": "It is $19,000 for Acme",
	} {
		w.Fact(id, content, memorytest.Team)
	}
	w.Fact("rumour", "The renewal is off", memorytest.Stranger)
	memorytest.Must(
		w, w.Nodes.Propose, w.Agent,
		nodes.NewAction{
			ID:        "pay",
			Content:   "Pay",
			DependsOn: []string{"price"},
			Payload:   []byte(`{"iban":"DE89370400","amount":48000}`),
		},
	)
	for query, want := range map[string][]string{
		"$9,000": {"price@1"}, "9000": {"price@1"}, "(price": {"price@1"}, "RENEWALS": {"price@1"}, "the is": {"price@1"},
		"acme-corp": {"vendor@1"}, "a@b.com": {"vendor@1"}, "acme": {"vendor@1", "other@1"}, "-acme": {"vendor@1", "other@1"},
		"价格": {"chinese@1"}, "价": {"chinese@1"}, "格价": nil, "cafe strasse": {"cafe@1"}, "ＣＡＦＥ": {"cafe@1"},
		"de89370400": {"pay@1"}, "$48,000": {"pay@1"}, "vendor": {"vendor@1"}, "acme|price": nil, "*": nil, "b0": nil, "@terms:{": nil,
	} {
		require.ElementsMatch(
			t,
			want,
			memorytest.RefsOf(
				memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Query: query, Match: nodes.MatchAll}).Nodes,
			),
			query,
		)
	}
	for _, in := range []nodes.Search{{Query: "off"}, {Query: "rumour"}} {
		require.Zero(t, memorytest.Must(w, w.Nodes.Search, w.Agent, in).Total, "a key does not see tainted text unasked")
		require.Equal(t, 1, memorytest.Must(w, w.Nodes.Search, w.Reviewer, in).Total)
		in.IncludeTainted = new(true)
		require.Equal(t, 1, memorytest.Must(w, w.Nodes.Search, w.Agent, in).Total)
	}
}
