package page

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/views/parts"
	"stale/views/problem"
)

var titles = map[memory.Code]string{
	memory.Unauthenticated: "Please sign in",
	memory.Forbidden:       "Not allowed",
	memory.NotFound:        "Not found",
	memory.Conflict:        "Something has changed",
	memory.TooLarge:        "Too large",
	memory.TooMany:         "Too many requests",
	memory.Unavailable:     "Stale cannot answer just now",
}

// Fail shows an error that no handler dealt with.
func (p *Pages) Fail(c echo.Context, refusal *memory.Error) error {
	refusal = refusal.ForPage()
	status := int(refusal.Code)
	title := cmp.Or(titles[refusal.Code], "That did not work")
	visitor, _ := request.VisitorOf(c)
	if visitor.Workspace.Slug != "" && c.Request().Method == http.MethodGet && refusal.Code != memory.Unavailable {
		if shell, err := p.Shell(c, title, ""); err == nil {
			return Render(c, status, problem.Framed(shell, refusal.Message))
		}
	}
	if id := refusal.Details.RequestID; id != "" {
		return Render(
			c, status,
			problem.Bare(title, refusal.Message+" If it goes on, tell whoever runs Stale the request id "+id+"."),
		)
	}
	return Render(c, status, problem.Bare(title, refusal.Message))
}

// Refusal returns the error that a form should come back with, filled in. It is nil for a
// fault of Stale's own, which the handler returns instead.
func Refusal(err error) *memory.Error {
	if refusal := memory.AsError(err); err != nil && refusal.Code != memory.Unavailable {
		return refusal.ForPage()
	}
	return nil
}

// Form returns what was posted, to be shown again with its refusal. With no refusal it is a form not yet sent.
func Form(c echo.Context, refusal *memory.Error) parts.Form {
	if refusal == nil {
		return parts.Form{}
	}
	return parts.Form{Values: c.Request().PostForm, Refusal: refusal}
}

// Status is that of a page that shows a refusal, which may be nil.
func Status(refusal *memory.Error) int {
	if refusal == nil {
		return http.StatusOK
	}
	return int(refusal.Code)
}
