// Package auth finds out who sent a request, and serves the pages for signing in, accounts,
// workspaces and their settings.
package auth

import (
	"fmt"
	"net/url"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/memory/access"
)

type Options struct {
	// BaseURL is where people reach the pages, with no slash at the end.
	BaseURL     string
	NoPasswords bool
}

type Handlers struct {
	access  *access.Service
	memory  *memory.Service
	pages   *page.Pages
	options Options
	cookies cookies
}

func New(access *access.Service, mem *memory.Service, pages *page.Pages, options Options) (*Handlers, error) {
	base, err := url.Parse(options.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("the base URL is malformed: %w", err)
	}
	return &Handlers{access: access, memory: mem, pages: pages, options: options, cookies: newCookies(access, base.Scheme == "https")}, nil
}

// Routes takes the group /w/:slug, which must already have the Workspace middleware.
func (h *Handlers) Routes(e *echo.Echo, workspace *echo.Group) {
	e.GET("/", h.home, h.signedIn)
	e.GET("/login", h.signInPage)
	e.POST("/login", h.signIn)
	e.POST("/logout", h.signOut)
	e.GET(access.DemoLink.Path(":token"), h.signInToDemo)
}
