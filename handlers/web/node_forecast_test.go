package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory/memorytest"
)

func TestAnActionsFormSaysWhatItLetsThroughBeforeItDoes(t *testing.T) {
	s := handlertest.New(t)
	s.Fact("price", "Renewal price is $9,000", memorytest.Team)
	s.Fact("rumour", "The CFO has agreed", memorytest.Stranger)
	s.Action("quote", "Send the quote", "price")
	s.Action("discount", "Give the discount", "price", "rumour")
	raiseThePrice(s)
	b := s.Browser(handlertest.Email)

	for _, edit := range []string{"replace", "rewire", "confirm"} {
		b.Go(handlertest.Path("/nodes/quote?do=" + edit))
		assert.Regexp(t, `1 action would be allowed to run\s+Send the quote`, b.Text("#effect"), edit)
	}
	b.Click("#edit .btn-primary")
	b.WaitText("The action is allowed")

	b.Go(handlertest.Path("/nodes/discount?do=rewire"))
	assert.Contains(t, b.Text("#effect"), "1 action would stay blocked")
	b.Click(`#choices [value="rumour@1"]`)
	b.AllowErrors("409")
	b.Click("Save new version")
	requireInterrupted(t, b, "this would let 1 action run")
	b.Click("Look again")
	assert.Regexp(t, `1 action would be allowed to run\s+Give the discount`, b.Text("#effect"))
	assert.False(t, s.Verdict("discount").Allowed)
	b.Click("Save new version")
	b.WaitText("The action is allowed")
}
