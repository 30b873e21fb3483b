package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/trust"
)

func TestActivitySaysWhatAnIngestChangedAndFindsASourceByName(t *testing.T) {
	s := handlertest.New(t).StartInbox()
	for id, name := range map[string]string{"s1": "Price list", "s2": "Price list (old)"} {
		memorytest.Must(s.World, s.Trust.RegisterSource, s.Agent, trust.NewSource{ID: id, Name: name, Trust: memory.Trusted})
	}
	const prices = "The price of Kenya beans is $%d. The price of oat milk is $%d. The price of paper cups is $%d."
	for _, text := range []string{fmt.Sprintf(prices, 10, 20, 30), fmt.Sprintf(prices, 11, 21, 31)} {
		memorytest.Must(s.World, s.Inbox.Ingest, s.Agent, ingest.Message{SourceID: "s1", Text: text})
	}

	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/activity"))
	b.WaitText("ingested a message and replaced 3 facts")
	b.WaitText("Replaced The price of oat milk is $20. with The price of oat milk is $21.")
	b.Fill("Source", "price")
	b.Click("Apply")
	b.WaitText("Which source do you mean?")
	assert.Equal(t, 2, b.Count("#namesakes li"))
	b.Axe()
	b.Click("#source-s2 a")
	b.WaitText("Only about")
	assert.Equal(t, 1, b.Count("#activity [data-row]"))

	b.Go(handlertest.Path("/activity?source=price+LIST&from=2001-01-01"))
	assert.Equal(t, "s1", b.Value("Source"), "a whole name wins over part of another")
	assert.Equal(t, 3, b.Count("#activity [data-row]"))
	export := b.Eval(`document.querySelector("a[download]").getAttribute("href")`)
	assert.Contains(t, export, "from=2001-01-01")
	file := s.SignIn(handlertest.Email).Get(export).Expect(http.StatusOK).Body
	assert.Contains(t, file, "Replaced “The price of oat milk is $20.” with “The price of oat milk is $21.”")
	b.Axe()
	b.Fill("To", "2001-12-31")
	b.Click("Apply")
	b.WaitText("Nothing matches")
}
