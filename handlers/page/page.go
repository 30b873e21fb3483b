// Package page answers a browser: it frames and renders a view, redirects with a message, and shows errors.
package page

import (
	"bytes"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/gorilla/securecookie"
	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory/services"
	"stale/views/ui"
)

type Pages struct {
	memory *services.Services
	// flashes signs the message cookie, which can hold a form: another site on the same host must not plant one.
	flashes *securecookie.SecureCookie
	secure  bool
}

const (
	flashCookie   = "stale_flash"
	flashLifetime = time.Minute
	maxFlashText  = 400
)

// New takes a secret key, and whether the pages are served over HTTPS.
func New(service *services.Services, key []byte, secure bool) *Pages {
	flashes := securecookie.New(key, nil).MaxAge(int(flashLifetime.Seconds())).SetSerializer(securecookie.JSONEncoder{})
	return &Pages{memory: service, flashes: flashes, secure: secure}
}

// Shell returns the frame of a signed-in page. Call it before reading the page's data, so
// that its revision is never newer than what the page shows.
func (p *Pages) Shell(c echo.Context, title string, section ui.Section) (ui.Shell, error) {
	visitor, _ := request.VisitorOf(c)
	shell := ui.Shell{
		Title: title, Section: section, Flash: p.takeFlash(c), Query: c.QueryParams(),
		Person: visitor.Person, Workspace: visitor.Workspace, Workspaces: visitor.Workspaces,
	}
	if shell.Workspace.Slug == "" {
		return shell, nil
	}
	overview, err := p.memory.Reports.Overview(c.Request().Context(), request.Caller(c), struct{}{})
	if err != nil {
		return shell, err
	}
	shell.Revision = overview.Revision
	shell.ShownAt = overview.Revision
	shell.Counts = ui.Counts{Review: overview.PendingReviews, Actions: overview.BlockedActions, Repair: overview.ToRepair}
	shell.Pausing = pausing(c, overview.Pauses)
	shell.Meanwhile, err = p.meanwhile(c, shell.Workspace)
	return shell, err
}

// Render draws the whole view before sending any of it, so that a fault gives an error page and not half of one.
func Render(c echo.Context, status int, view templ.Component) error {
	var html bytes.Buffer
	if err := view.Render(c.Request().Context(), &html); err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, ui.ContentSecurityPolicy)
	return c.HTMLBlob(status, html.Bytes())
}

// Redirect answers a form. The next page shows the message, unless it is zero.
func (p *Pages) Redirect(c echo.Context, path string, flash ui.Flash) error {
	if flash.Message != "" {
		flash.Message = ui.Truncate(flash.Message, maxFlashText)
		value, err := p.flashes.Encode(flashCookie, flash)
		if err != nil {
			// The undo form is too large for a cookie, so the message is shown without it.
			value, _ = p.flashes.Encode(flashCookie, ui.Flash{Message: flash.Message, Tone: flash.Tone})
		}
		p.setFlash(c, value, int(flashLifetime.Seconds()))
	}
	return c.Redirect(http.StatusSeeOther, path)
}

func (p *Pages) takeFlash(c echo.Context) (flash ui.Flash) {
	cookie, err := c.Cookie(flashCookie)
	if err != nil || IsLiveUpdate(c) {
		return flash
	}
	p.setFlash(c, "", -1)
	if p.flashes.Decode(flashCookie, cookie.Value, &flash) != nil {
		return ui.Flash{}
	}
	return flash
}

func (p *Pages) setFlash(c echo.Context, value string, maxAge int) {
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure follows the base URL's scheme.
		Name:     flashCookie,
		Value:    value,
		Path:     "/",
		MaxAge:   maxAge,
		HttpOnly: true,
		Secure:   p.secure,
		SameSite: http.SameSiteLaxMode,
	})
}

// IsLiveUpdate reports whether the page is refreshing itself, rather than a person asking for it.
func IsLiveUpdate(c echo.Context) bool { return c.Request().Header.Get("X-Stale-Live") != "" }

// IsScripted reports whether the page's script sent the request, and would follow a redirect unseen.
func IsScripted(c echo.Context) bool {
	return IsLiveUpdate(c) || c.Request().Header.Get("HX-Request") != ""
}
