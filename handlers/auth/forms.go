package auth

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/views/ui"
)

// formPage draws a page, with the posted form filled in again if there is a refusal.
type formPage func(c echo.Context, refusal *memory.Error) error

func blank(show formPage) echo.HandlerFunc {
	return func(c echo.Context) error { return show(c, nil) }
}

// again answers a form that failed. An error that the person cannot put right by editing it is passed on.
func again(c echo.Context, show formPage, err error) error {
	if refusal := page.Refusal(err); refusal != nil && refusal.Code != memory.Forbidden {
		return show(c, refusal)
	}
	return err
}

// done answers a form by going to a page with a message, or by showing the form again.
func (h *Handlers) done(c echo.Context, show formPage, err error, path, message string) error {
	if err != nil {
		return again(c, show, err)
	}
	return h.pages.Redirect(c, path, ui.Flash{Message: message})
}

func render(c echo.Context, refusal *memory.Error, view templ.Component) error {
	return page.Render(c, page.Status(refusal), view)
}
