package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
)

func TestAsOfAMinuteIncludesThatMinute(t *testing.T) {
	s := renewalServer(t)
	minute := time.Now().UTC().Truncate(time.Minute).Add(time.Hour)
	s.Stores.Advance(time.Until(minute.Add(time.Second)))
	raiseThePrice(s)
	s.Stores.Advance(time.Hour)

	b := s.Browser(handlertest.Email)
	for moment, want := range map[time.Time]int{minute: 1, minute.Add(-time.Minute): 0} {
		b.Go(handlertest.Path("/nodes/quote/at?at=" + moment.Format("2006-01-02T15:04")))
		b.WaitText("You are looking at the past")
		assert.Equal(t, want, b.Count("#causes"), moment)
	}
	b.Go(handlertest.Path("/nodes/quote?as_of=" + s.Get("price2").CreatedAt.Format(time.RFC3339)))
	assert.Equal(t, 1, b.Count("#causes"), "the second that the page shows for the change includes it")
}
