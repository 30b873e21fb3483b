package web_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

// renewalServer has a contract that rests, through a forecast and a quote, on a price.
func renewalServer(t *testing.T) *handlertest.Server {
	s := handlertest.New(t)
	memorytest.Must(s.World, s.Nodes.Remember, s.Agent, nodes.Statement{
		ID: "price", Kind: graph.Fact, Content: "Renewal price is $9,000", SourceID: memorytest.Team,
		Attribution: nodes.Attribution{Quote: "We settled on nine thousand.", Author: "Priya", URL: "https://chat.example/1"},
	})
	s.Belief("quote", "Quote the list price", "price")
	s.Belief("forecast", "Revenue holds", "quote")
	s.Action("contract", "Draft the contract", "forecast")
	return s
}

func raiseThePrice(s *handlertest.Server) {
	s.Replace("price", "price2", "Renewal price is $12,000", memorytest.Team)
}

func TestWhyPageInABrowser(t *testing.T) {
	s := renewalServer(t)
	raiseThePrice(s)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/nodes/contract"))
	for _, said := range []string{"We settled on nine thousand.", "Priya", "$12,000"} {
		assert.Contains(t, b.Text("#causes"), said)
	}
	assert.Equal(t, 3, b.Count(".picture .picture-fault"))
	b.Axe()

	b.Click(`.picture a[href$="quote@1"]`)
	b.WaitURL("/nodes/quote@1")
	b.Click(`[aria-label=Depth] a[href$="depth=1"]`)
	b.Wait(`[data-fold="1"]`)
	assert.Equal(t, 3, b.Count(".picture-card"))

	b.Go(handlertest.Path("/nodes/price2"))
	b.Click("Retract")
	b.Fill("Reason", "Sent in error")
	b.Click("#edit .btn-danger")
	b.WaitText("Nothing can rest on this")
	b.Click("#flash form button")
	b.WaitText("brought it back")
	b.Fill("See it as of", "2001-01-01T00:00")
	b.AllowErrors("404")
	b.Click("Show")
	b.WaitText("Ask about a later moment")
}

func TestThePastKeepsItsLinksAndOffersNoEdits(t *testing.T) {
	s := renewalServer(t)
	then := s.Counts().Revision
	s.Stores.Advance(2 * time.Hour)
	raiseThePrice(s)
	ana := s.SignIn(handlertest.Email)

	past := ana.Get(handlertest.Path(fmt.Sprint("/nodes/quote?as_of=", then))).Expect(http.StatusOK).Body
	assert.Contains(t, past, fmt.Sprint("/nodes/price@1?as_of=", then))
	assert.NotContains(t, past, "$12,000")
	assert.NotContains(t, past, "?do=")

	tokyo := time.Now().Add(time.Hour).In(time.FixedZone("", 9*60*60)).Format("2006-01-02T15:04")
	byClock := ana.Get(handlertest.Path("/nodes/quote/at?zone=Asia/Tokyo&at=" + tokyo)).Expect(http.StatusOK)
	assert.Contains(t, byClock.Body, fmt.Sprint("the past: revision ", then))

	assert.Contains(
		t, ana.Get(handlertest.Path("/nodes/quote?as_of=soon")).Expect(http.StatusBadRequest).Body,
		"Quote the list price",
	)
	ana.Get(handlertest.Path("/nodes/nothing?as_of=1")).Expect(http.StatusNotFound)
	ana.Get(handlertest.Path("/nodes/quote?depth=900")).Expect(http.StatusBadRequest)
	assert.Contains(t, ana.Get(handlertest.Path("/nodes/contract/upstream")).Expect(http.StatusOK).Body, "3 steps")
	assert.Contains(
		t, ana.Get(handlertest.Path("/nodes/price/downstream")).Expect(http.StatusOK).Body, "Draft the contract",
	)
}

func TestReplacingAFactByHand(t *testing.T) {
	s := renewalServer(t)
	ana := s.SignIn(handlertest.Email)
	form := ana.Get(handlertest.Path("/nodes/price?do=replace")).Expect(http.StatusOK).Body
	assert.Contains(t, form, "1 action would be blocked")
	assert.Contains(t, form, "2 nodes would go stale")

	mine := url.Values{
		"content":    {"Renewal price is $10,000"},
		"reason":     {"A typo"},
		"correction": {"true"},
		"basis":      {s.Get("price").Basis},
	}
	raiseThePrice(s)
	refused := ana.Post(handlertest.Path("/nodes/price@1/replace"), mine).Expect(http.StatusConflict).Body
	for _, kept := range []string{"Renewal price is $10,000", "A typo", "$12,000", "/nodes/price2@1/replace"} {
		assert.Contains(t, refused, kept)
	}

	mine.Set("basis", s.Get("price2").Basis)
	mine.Set("source_id", memorytest.Stranger)
	assert.Contains(t, ana.Post(handlertest.Path("/nodes/price2@1/replace"), mine).Expect(http.StatusOK).Path, "/review/")
	assert.Contains(t, ana.Get(handlertest.Path("/nodes/price2")).Body, "waiting for review")

	mine.Set("source_id", s.Reviewer.Source)
	ana.Post(handlertest.Path("/nodes/price2@1/replace"), mine).Expect(http.StatusOK)
	now := s.Get(s.Get("price2").SupersededBy)
	assert.Equal(
		t, []any{"Renewal price is $10,000", true, s.Reviewer.Source},
		[]any{now.Content, now.Correction, now.SourceID},
	)
}

func TestEditsOfOtherKindsByHand(t *testing.T) {
	s := renewalServer(t)
	s.Fact("claim", "The CFO approved", memorytest.Stranger)
	ana := s.SignIn(handlertest.Email)
	post := func(id, edit string, form url.Values) handlertest.Response {
		form.Set("basis", s.Get(id).Basis)
		return ana.Post(handlertest.Path("/nodes/"+s.Get(id).Ref+"/"+edit), form)
	}
	post("claim", "endorse", url.Values{}).Expect(http.StatusOK)
	assert.False(t, s.Get("claim").Tainted)

	post("contract", "replace", url.Values{"content": {"Send it"}, "payload": {"{broken"}}).Expect(http.StatusBadRequest)
	post("contract", "replace", url.Values{"content": {"Send it"}, "payload": {`{"usd": 9000}`}}).Expect(http.StatusOK)
	assert.JSONEq(t, `{"usd":9000}`, string(s.Get("contract").Payload))
	assert.Contains(
		t, post("contract", "replace", url.Values{"content": {"Send it"}, "payload": {`{"usd":9000}`}}).Body,
		"Nothing changed",
	)
	response := post("contract", "replace", url.Values{"content": {"Send it"}, "payload": {""}, "had_payload": {"true"}})
	response.Expect(http.StatusBadRequest)

	assert.Contains(
		t, post("contract", "rewire", url.Values{"content": {"Send it"}}).Expect(http.StatusBadRequest).Body,
		"Tick at least one",
	)
	post("contract", "rewire", url.Values{"content": {"Send it"}, "depends_on": {"claim@1"}}).Expect(http.StatusOK)
	assert.Equal(t, []string{"claim@1"}, s.Get("contract").DependsOn)

	assert.Contains(
		t, post("contract", "reject", url.Values{}).Expect(http.StatusBadRequest).Body, `id="field-reason-error"`,
	)
	post("contract", "reject", url.Values{"reason": {"Not now"}}).Expect(http.StatusOK)
	assert.Equal(t, graph.StateRejected, s.Verdict("contract").State)
}

func TestAViewerCanTraceButNotEdit(t *testing.T) {
	s := renewalServer(t)
	raiseThePrice(s)
	s.AddPerson("vic@example.com", memory.Viewer)
	vic, before := s.SignIn("vic@example.com"), s.Counts().Revision
	for _, address := range []string{"/nodes/quote", "/nodes/price2?do=replace", "/repair", "/memory"} {
		body := vic.Get(handlertest.Path(address)).Expect(http.StatusOK).Body
		for _, control := range []string{"?do=", "/repair/recheck", "Still true", "/memory/new", `id="edit"`} {
			assert.NotContains(t, body, control, address)
		}
	}
	form := url.Values{
		"content": {"New"},
		"kind":    {"fact"},
		"node":    {"quote"},
		"above":   {"price"},
		"reason":  {"Why"},
		"basis":   {"1"},
	}
	for _, address := range []string{"/nodes/price2/replace", "/nodes/price2/retract", "/repair/confirm", "/repair/recheck", "/memory/new"} {
		vic.Post(handlertest.Path(address), form).Expect(http.StatusForbidden)
	}
	require.Equal(t, before, s.Counts().Revision)
}

func TestLineagePagesKeepAwkwardTextAsTextAndStayLight(t *testing.T) {
	const markup = `</svg></textarea>"><img src=x>`
	s, random := handlertest.New(t), rand.New(rand.NewPCG(1, 2))
	noise := func(size int) string {
		text := []byte(markup)
		for len(text) < size {
			text = append(text, " abcdefghijklmno"[random.IntN(16)])
		}
		return string(text)
	}
	memorytest.Must(
		s.World, s.Trust.RegisterSource, s.Agent, trust.NewSource{ID: "odd", Name: noise(2000), Trust: memory.Trusted},
	)
	var batch nodes.Batch
	var facts []string
	for i := range 40 {
		facts = append(facts, fmt.Sprint("f", i))
		said := nodes.Attribution{Quote: noise(5000), Author: noise(2000), URL: "javascript:" + noise(5000)}
		batch.Nodes = append(
			batch.Nodes,
			nodes.NewNode{
				Statement: nodes.Statement{
					ID:          facts[i],
					Kind:        graph.Fact,
					Content:     noise(5000),
					SourceID:    "odd",
					Attribution: said,
				},
			},
			nodes.NewNode{
				Statement: nodes.Statement{ID: fmt.Sprint("b", i), Kind: graph.Belief, Content: noise(5000), DependsOn: facts},
			},
		)
	}
	memorytest.Must(s.World, s.Nodes.AddBatch, s.Agent, batch)
	s.Replace("f0", "f0b", noise(5000), "odd")

	ana := s.SignIn(handlertest.Email)
	for _, address := range []string{
		"/nodes/b39", "/nodes/b39?do=rewire", "/nodes/f0", "/nodes/f0b", "/nodes/f1?do=replace", "/nodes/b39/upstream",
		"/repair", "/repair/recheck?above=f0", "/memory", "/memory/new", "/memory/new?kind=belief",
	} {
		body := ana.Get(handlertest.Path(address)).Expect(http.StatusOK).Body
		assert.Contains(t, body, "&lt;img src=x&gt;", address)
		assert.NotRegexp(t, `<img src=x|href="javascript`, body, address)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write([]byte(body))
		require.NoError(t, cmp.Or(err, packer.Close()))
		assert.Less(t, packed.Len(), 75_000, "%s must leave half of 150 KB to styles and script", address)
	}
}
