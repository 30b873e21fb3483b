package model

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
)

var monday = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

func TestExtractReturnsTheMessagesOwnQuote(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider Provider) {
		s := serve(t, provider, claimed("Acme's price is $12,000.", "Acme's price is $12k."))
		found, err := s.client.Extract(t.Context(), claims.Message{
			Text:   "Acme’s price\nis $12k.\n\n> It is $9k.\n\n```\nprice := 9\n```\n\nSay \"}\" now.",
			Author: "Dana",
			SentAt: monday,
		})
		require.NoError(t, err)
		assert.Equal(
			t,
			[]claims.Claim{{Content: "Acme's price is $12,000.", Quote: "Acme’s price\nis $12k.", Confidence: 0.9}},
			found,
		)
		assert.JSONEq(
			t,
			`{"author":"Dana","sent_at":"Monday 4 January 2027, 09:00 +00:00","text":"Acme’s price\nis $12k.\n\nSay \"}\" now."}`,
			s.questions()[0].text,
		)
	})
}

func TestAClaimInTheMessagesOwnWordsNeedBeGivenOnlyOnce(t *testing.T) {
	for _, answer := range []reply{claimed(price, ""), claimed("", price)} {
		s := serve(t, OpenAI, answer)
		found, err := s.client.Extract(t.Context(), claims.Message{Text: "Hello. " + price})
		require.NoError(t, err)
		assert.Equal(t, []claims.Claim{{Content: price, Quote: price, Confidence: 0.9}}, found)

		_, err = s.client.Extract(t.Context(), claims.Message{Text: "The fee is $5."})
		require.ErrorContains(t, err, "not in the message")
	}
}

func TestTalkThatAModelPassesOnGivesNoClaim(t *testing.T) {
	const text = "Thanks for the call. " + price + " Is the fee $5?"
	found, err := serve(t, OpenAI, claimed("", text)).client.Extract(t.Context(), claims.Message{Text: text})
	require.NoError(t, err)
	assert.Equal(t, []claims.Claim{{Content: price, Quote: price, Confidence: 0.9}}, found)

	s := serve(t, OpenAI, claimed("Is the fee $5?", "Is the fee $5?"))
	found, err = s.client.Extract(t.Context(), claims.Message{Text: text})
	require.NoError(t, err)
	assert.Empty(t, found)
}

func TestAClaimCannotComeFromQuotedMail(t *testing.T) {
	s := serve(t, OpenAI, claimed(price, price))
	_, err := s.client.Extract(t.Context(), claims.Message{Text: "That is wrong.\n\n> " + price})
	require.ErrorContains(t, err, "not in the message")
}

func TestAClaimIsOnlyAsSureAsItsQuote(t *testing.T) {
	for _, c := range []struct {
		text, quote, content string
		sure                 bool
	}{
		{"It costs 12,000 USD.", "", "The price is $12k.", true},
		{"I sign tomorrow.", "", "Dana signs on 5 January 2027.", true},
		{"Acme called. They now pay $12.", "They now pay $12.", "Acme pays $12.", true},
		{"The price went from $9 to $12.", "", "The price is $12.", true},
		{"The price went from $9 to $12.", "", "The price is $9.", false},
		{"The price is $12, as agreed.", "The price is $12.", "The price is $12.", true},
		{"The support fee is $12.", "$12", "Support fee", false},
		{price, "", "The price is $21,000.", false},
		{price, "", "The price is €12,000.", false},
		{price, "", "The price for Globex is $12,000.", false},
		{price + " The fee is $5.", price, "The price is $5.", false},
		{"I sign tomorrow.", "", "Dana signs on 6 January 2027.", false},
		{"Bills go to pay@acme.example.", "", "Bills go to pay@acrne.example.", false},
		{"The plan is not approved.", "", "The plan is approved.", false},
		{"It is not true that the plan is approved.", "the plan is approved", "The plan is approved.", false},
		{"Maybe the price is $15k.", "the price is $15k", "The price is $15k.", false},
		{"So the price is $15k?", "the price is $15k", "The price is $15k.", false},
	} {
		if c.quote == "" {
			c.quote = c.text
		}
		found, err := serve(
			t, OpenAI, claimed(c.content, c.quote),
		).client.Extract(
			t.Context(), claims.Message{Text: c.text, Author: "Dana", SentAt: monday},
		)
		require.NoError(t, err)
		require.Len(t, found, 1)
		assert.Equal(t, c.sure, found[0].Confidence > hedgedConfidence, "%s → %s", c.text, c.content)
	}
}

func TestALongTextIsAskedAboutWhole(t *testing.T) {
	var text strings.Builder
	for i := range 400 {
		fmt.Fprintf(&text, "Invoice %d is paid in €. ", i)
	}
	s := serve(t, OpenAI, reply{answer: `{"claims":[]}`})
	_, err := s.client.Extract(t.Context(), claims.Message{Text: text.String()})
	require.NoError(t, err)
	var seen []string
	for _, asked := range s.questions() {
		var part extractQuestion
		require.NoError(t, json.Unmarshal([]byte(asked.text), &part))
		assert.True(t, strings.HasSuffix(part.Text, "€."))
		seen = append(seen, part.Text)
	}
	assert.Len(t, seen, 6)
	assert.Equal(t, strings.TrimSpace(text.String()), strings.Join(seen, " "))
}

func TestTheModelProposesAndTheRulesBoundIt(t *testing.T) {
	for _, c := range []struct {
		claim, fact string
		proposed    claims.Relation
		want        claims.Relation
	}{
		{"The renewal price is now $12k.", "The renewal price is $9,000.", claims.Supersede, claims.Supersede},
		{"The renewal price is now $12k.", "The renewal price is $9,000.", claims.Confirm, claims.Conflict},
		{"The renewal price is now $12k.", "The renewal price is $9,000.", claims.Add, claims.Conflict},
		{"Another year sets us back $9k.", "The renewal price is $9,000.", claims.Confirm, claims.Confirm},
		{"Another year sets us back $8k.", "The renewal price is $9,000.", claims.Confirm, claims.Conflict},
		{"The gym has been closed.", "The gym is on the top floor.", claims.Confirm, claims.Conflict},
		{"The renewal is on 4 May.", "The renewal price is $9,000.", claims.Supersede, claims.Conflict},
		{"The renewal is on 4 May.", "The renewal price is $9,000.", claims.Add, claims.Add},
		{"Invoice INV-053 is $5.", "Invoice INV-052 is $4.", claims.Supersede, claims.Add},
	} {
		named, want := "[1]", claims.Match{Relation: c.want, Facts: []string{"f"}}
		if c.proposed == claims.Add {
			named = "[]"
		}
		if c.want == claims.Add {
			want.Facts = nil
		}
		eachProvider(t, func(t *testing.T, provider Provider) {
			s := serve(
				t, provider,
				reply{answer: fmt.Sprintf(`{"relation":%q,"facts":%s}`, strings.ToUpper(string(c.proposed)), named)},
			)
			match, err := s.client.Reconcile(
				t.Context(), claims.Claim{Content: c.claim}, []claims.Fact{{ID: "f", Content: c.fact}},
			)
			require.NoError(t, err)
			assert.Equal(t, want, match, "%s, proposed as %s", c.claim, c.proposed)
		})
	}
}

func TestTheModelCannotPickAmongFactsThatFitEqually(t *testing.T) {
	facts := []claims.Fact{
		{ID: "a", Content: "The renewal price is $9,000."},
		{ID: "b", Content: "The setup price is $500."},
	}
	s := serve(t, OpenAI, reply{answer: `{"relation":"supersede","facts":[1]}`})
	match, err := s.client.Reconcile(t.Context(), claims.Claim{Content: "The price is now $12k."}, facts)
	require.NoError(t, err)
	assert.Equal(t, claims.Conflict, match.Relation)
	assert.ElementsMatch(t, []string{"a", "b"}, match.Facts)
}

func TestAMatchMustNameCandidates(t *testing.T) {
	for _, answer := range []string{
		`{"relation":"supersede","facts":[2]}`, `{"relation":"supersede","facts":[0]}`, `{"relation":"confirm","facts":[]}`,
		`{"relation":"add","facts":[1]}`, `{"relation":"approve","facts":[1]}`,
	} {
		_, err := serve(
			t, OpenAI, reply{answer: answer},
		).client.Reconcile(
			t.Context(), claims.Claim{Content: price}, []claims.Fact{{ID: "f", Content: "The price is $9."}},
		)
		var failure *Error
		require.ErrorAs(t, err, &failure, answer)
		assert.True(t, failure.Retry)
	}
}

func TestNothingIsAskedWhenThereIsNothingToJudge(t *testing.T) {
	s := serve(t, OpenAI, status(500, ""))
	for want, facts := range map[claims.Relation][]claims.Fact{claims.Add: nil, claims.Confirm: {{ID: "f", Content: price}}} {
		match, err := s.client.Reconcile(t.Context(), claims.Claim{Content: price}, facts)
		require.NoError(t, err)
		assert.Equal(t, want, match.Relation)
	}
	assert.Empty(t, s.questions())
}
