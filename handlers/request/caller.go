// Package request holds what every door needs to read a request: who sent it, and what it says.
package request

import (
	"time"

	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/ledger"
	"stale/views/ui"
)

const (
	callerKey  = "stale.caller"
	visitorKey = "stale.visitor"
)

// SetCaller is for the middleware that authenticates a request.
func SetCaller(c echo.Context, caller memory.Caller) {
	c.Set(callerKey, caller)
	c.SetRequest(c.Request().WithContext(ledger.WatchQueries(c.Request().Context())))
}

// Caller is zero on a route that is not authenticated, and every operation refuses that.
func Caller(c echo.Context) memory.Caller {
	caller, _ := c.Get(callerKey).(memory.Caller)
	return caller
}

// Visitor is the signed-in person, as the frame of a page shows them.
type Visitor struct {
	Person ui.Person
	// Workspace is zero on a page outside any workspace.
	Workspace  ui.Workspace
	Workspaces []ui.Workspace
	// Zone is the time zone of Workspace.
	Zone *time.Location
}

// SetVisitor also has the request's pages show times in the workspace's zone.
func SetVisitor(c echo.Context, visitor Visitor) {
	c.Set(visitorKey, visitor)
	c.SetRequest(c.Request().WithContext(ui.WithZone(c.Request().Context(), visitor.Zone)))
}

// VisitorOf reports false when nobody is signed in.
func VisitorOf(c echo.Context) (Visitor, bool) {
	visitor, ok := c.Get(visitorKey).(Visitor)
	return visitor, ok
}
