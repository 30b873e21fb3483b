package request

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/ingest/files"
)

const (
	// BodyBudget is how much of large bodies a server holds at once. It has room for the largest upload.
	BodyBudget = 128 << 20
	// smallBody is the size up to which a body is never refused for lack of room, so that an agent can always check
	// or execute an action.
	smallBody = 2 * memory.MaxPayload
)

var errNoRoom = errors.New("the budget for bodies is spent")

// LimitBodies refuses a body that is over the limit, or for which the budget has no room: at once
// if it declares its length, and otherwise as it is read.
func LimitBodies(budget int64) echo.MiddlewareFunc {
	var room atomic.Int64
	room.Store(budget)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			limit := bodyLimit(c)
			switch {
			case r.ContentLength >= 0 && r.ContentLength <= smallBody:
				return next(c)
			case r.ContentLength > limit:
				return refuseBody(c, next, &http.MaxBytesError{Limit: limit})
			case r.ContentLength > room.Load():
				return refuseBody(c, next, errNoRoom)
			}
			body := &budgeted{ReadCloser: r.Body, room: &room}
			defer func() { room.Add(body.taken) }()
			// This must be the outermost reader, or ParseForm would replace the limit with a lower one of its own.
			r.Body = http.MaxBytesReader(c.Response().Writer, body, limit)
			return next(c)
		}
	}
}

// ObservationsRoute is where a host reports what its model is about to see, under /api/v1.
const ObservationsRoute = "/runs/:run/observations"

// refuseBody refuses a body without reading it. An observation goes on to its handler with a body that fails, so that
// its run is exposed to what was refused.
func refuseBody(c echo.Context, next echo.HandlerFunc, cause error) error {
	if !strings.HasSuffix(c.Path(), ObservationsRoute) {
		return bodyError(cause)
	}
	c.Request().Body = unreadable{c.Request().Body, cause}
	return next(c)
}

type unreadable struct {
	io.Closer

	cause error
}

func (u unreadable) Read([]byte) (int, error) { return 0, u.cause }

// budgeted is a body that draws on the budget as its bytes arrive. A client that declares a length and sends nothing
// uses none of it.
type budgeted struct {
	io.ReadCloser

	room  *atomic.Int64
	taken int64
}

func (b *budgeted) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.taken += int64(n)
	if b.room.Add(-int64(n)) < 0 && b.taken > smallBody {
		return n, errNoRoom
	}
	return n, err
}

func bodyError(err error) error {
	if errors.Is(err, errNoRoom) {
		return memory.Errorf(
			memory.TooMany,
			"Stale is already holding as many large requests as it has room for. Send this one again in a moment.",
		)
	}
	if tooLarge, over := errors.AsType[*http.MaxBytesError](err); over {
		limit := int(min(tooLarge.Limit, files.MaxFile))
		refusal := memory.Errorf(memory.TooLarge, "The request is over the limit of %d MB. Send less at a time.", limit>>20)
		refusal.Details.Limit = limit
		return refusal
	}
	return memory.Errorf(memory.Invalid, "The request's body could not be read: %s. Send it again.", err)
}

// Raw returns the request's body as it was sent.
func Raw(c echo.Context) ([]byte, error) {
	data, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return nil, bodyError(err)
	}
	return data, nil
}
