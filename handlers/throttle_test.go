package handlers

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"stale/handlers/request"
	"stale/handlers/telemetry"
	"stale/memory"
)

func claimedKey(r *http.Request) string { return r.Header.Get("Key") }

// admitGoodKeys stands where the stores would be asked.
func admitGoodKeys(c echo.Context) error {
	switch claimedKey(c.Request()) {
	case "good", "new":
		request.SetCaller(c, memory.Caller{WorkspaceID: "w"})
		return nil
	case "outage":
		return errors.New("a store is down")
	default:
		return memory.Errorf(memory.Unauthenticated, "unknown")
	}
}

func TestMadeUpKeysSpendOnlyTheirNetworksAllowance(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		e, limited := echo.New(), limitRate(10, claimedKey)(admitGoodKeys)
		send := func(address, key string) error {
			r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
			r.RemoteAddr = address + ":1"
			r.Header.Set("Key", key)
			return limited(e.NewContext(r, httptest.NewRecorder()))
		}
		const here, nextDoor, elsewhere = "[2001:db8::1]", "[2001:db8::2]", "192.0.2.1"
		require.NoError(t, send(here, "good"))
		for i := range strangerBurst {
			require.False(t, memory.TooMany.Is(send(here, "outage")))
			require.True(t, memory.Unauthenticated.Is(send(here, strconv.Itoa(i))))
		}
		require.True(t, memory.TooMany.Is(send(nextDoor, "one more")))
		require.True(t, memory.Unauthenticated.Is(send(elsewhere, "one more")))
		for range 9 {
			require.NoError(t, send(here, "good"))
		}
		require.True(t, memory.TooMany.Is(send(elsewhere, "good")))

		time.Sleep(time.Second)
		require.NoError(t, errors.Join(send(here, "good"), send(here, "new")), "Retry-After was long enough")
	})
}

func TestAllowancesTakeBoundedMemory(t *testing.T) {
	t.Parallel()
	b := newBuckets(1, 1)
	for i := range maxBuckets + 1 {
		b.spend(strconv.Itoa(i))
	}
	require.LessOrEqual(t, len(b.byHash), maxBuckets)
}

// BenchmarkOverhead measures what the limiter, and the id, metrics and log, add to a request.
func BenchmarkOverhead(b *testing.B) {
	for name, middleware := range map[string]echo.MiddlewareFunc{
		"limiter": limitRate(1<<30, claimedKey), "observer": observe(telemetry.New(nil), slog.New(slog.DiscardHandler)),
	} {
		b.Run(name, func(b *testing.B) {
			r := httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/", nil)
			r.Header.Set("Key", "good")
			c, handler := echo.New().NewContext(r, httptest.NewRecorder()), middleware(admitGoodKeys)
			b.ReportAllocs()
			for b.Loop() {
				c.SetRequest(r)
				if err := handler(c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
