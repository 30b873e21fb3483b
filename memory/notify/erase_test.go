package notify_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/memorytest"
	"stale/memory/notify"
)

func TestAnUnsentNotificationIsDroppedOnlyIfItHoldsErasedText(t *testing.T) {
	r, word := newRig(t), memorytest.Marker()
	r.add(notify.Webhook)
	r.answerWith(http.StatusBadGateway, "")
	r.Action("unlock", "Enter "+word, r.Fact("rumour", "The door is locked.", memorytest.Stranger).ID)
	require.Len(t, r.after(notify.Interval), 1)
	r.Settle()
	r.Erase(r.Fact("unrelated", "It rains.", memorytest.Team).ID)
	require.Contains(t, r.Holding(word), "notification_targets")

	r.Erase("unlock")
	require.Empty(t, r.Holding(word))
}
