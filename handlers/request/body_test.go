package request

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"stale/memory"
)

func TestLargeBodiesShareABudgetAndSmallOnesAlwaysGetIn(t *testing.T) {
	t.Parallel()
	const budget = 3 * smallBody
	limit := LimitBodies(budget)
	// send reads a body, and holds it while meanwhile runs.
	send := func(size int, declared bool, meanwhile func()) error {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", bytes.NewReader(make([]byte, size)))
		if !declared {
			r.ContentLength = -1
		}
		return limit(func(c echo.Context) error {
			_, err := Raw(c)
			meanwhile()
			return err
		})(echo.New().NewContext(r, httptest.NewRecorder()))
	}
	for range 2 {
		require.NoError(t, send(budget, true, func() {
			for _, declared := range []bool{true, false} {
				require.True(t, memory.TooMany.Is(send(smallBody+1, declared, func() {})))
				require.NoError(t, send(smallBody, declared, func() {}))
			}
		}), "all the room comes back")
	}
}

func TestAFormMayBeAsLargeAsAnyBody(t *testing.T) {
	t.Parallel()
	r := httptest.NewRequestWithContext(
		t.Context(), http.MethodPost, "/", bytes.NewReader(bytes.Repeat([]byte("x"), memory.MaxBody)),
	)
	r.Header.Set(echo.HeaderContentType, echo.MIMEApplicationForm)
	read := LimitBodies(BodyBudget)(func(c echo.Context) error { return c.Request().ParseForm() })
	require.NoError(t, read(echo.New().NewContext(r, httptest.NewRecorder())))
}
