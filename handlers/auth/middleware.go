package auth

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/calendar"
	"stale/views/ui"
)

const (
	workspaceHeader = "X-Stale-Workspace"
	accountKey      = "stale.account"
)

// API admits a key, or else a session. A request with an Authorization header is never taken for a person's.
func (h *Handlers) API(next echo.HandlerFunc) echo.HandlerFunc {
	return admitting(next, func(c echo.Context) (memory.Caller, error) {
		if len(c.Request().Header.Values(echo.HeaderAuthorization)) > 0 || h.cookies.session.read(c) == "" {
			return h.bearer(c)
		}
		account, err := h.account(c)
		if err != nil {
			return memory.Caller{}, err
		}
		return account.In(c.Request().Header.Get(workspaceHeader))
	})
}

// KeyOnly admits a member key, and ignores cookies.
func (h *Handlers) KeyOnly(next echo.HandlerFunc) echo.HandlerFunc {
	return admitting(next, func(c echo.Context) (memory.Caller, error) {
		caller, err := h.bearer(c)
		if err == nil && !caller.Role.AtLeast(memory.Member) {
			err = memory.Errorf(
				memory.Forbidden,
				"MCP needs a member key, and this is a %s key. Ask an admin for one, or read through /api/v1.",
				caller.Role,
			)
		}
		return caller, err
	})
}

func admitting(next echo.HandlerFunc, identify func(echo.Context) (memory.Caller, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		caller, err := identify(c)
		if err == nil {
			caller.Run = c.Request().Header.Get(memory.RunHeader)
			err = memory.CheckRunName(memory.RunHeader, caller.Run)
		}
		if err != nil {
			if memory.Unauthenticated.Is(err) {
				c.Response().Header().Set(echo.HeaderWWWAuthenticate, `Bearer realm="stale"`)
			}
			return memory.AsError(err)
		}
		request.SetCaller(c, caller)
		return next(c)
	}
}

func (h *Handlers) bearer(c echo.Context) (memory.Caller, error) {
	scheme, key, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return memory.Caller{}, memory.Errorf(
			memory.Unauthenticated,
			"Send an API key in the header Authorization: Bearer sk_… An admin makes one in Settings, or with `stale key create`.",
		)
	}
	return h.access.Bearer(c.Request().Context(), strings.TrimSpace(key))
}

// Workspace admits a signed-in member of the workspace that the path names.
func (h *Handlers) Workspace(next echo.HandlerFunc) echo.HandlerFunc {
	return h.signedIn(func(c echo.Context) error {
		caller, err := accountOf(c).In(c.Param("slug"))
		if err != nil {
			return err
		}
		request.SetCaller(c, caller)
		request.SetVisitor(c, visitorOf(accountOf(c), caller.Slug))
		return next(c)
	})
}

func (h *Handlers) signedIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		account, err := h.account(c)
		if memory.Unauthenticated.Is(err) && !page.IsScripted(c) {
			return c.Redirect(http.StatusSeeOther, signInPath(c.Request()))
		}
		if err != nil {
			return memory.AsError(err)
		}
		c.Set(accountKey, account)
		request.SetVisitor(c, visitorOf(account, ""))
		return next(c)
	}
}

// signInPath returns the address of the sign-in page. It leads back to the page that was asked for, unless the
// request posted a form.
func signInPath(r *http.Request) string {
	if r.Method != http.MethodGet || r.URL.Path == "/" {
		return ui.SignInPath
	}
	return ui.SignInPath + "?" + url.Values{"next": {r.URL.RequestURI()}}.Encode()
}

func (h *Handlers) account(c echo.Context) (*access.Account, error) {
	token := h.cookies.session.read(c)
	if token == "" {
		return nil, access.ErrSignedOut()
	}
	account, err := h.access.Account(c.Request().Context(), token)
	if err == nil && h.methodLabel(account.Session.Method) == "" {
		return nil, access.ErrSignedOut()
	}
	return account, err
}

// methodLabel is empty for a way of signing in that has been turned off, whose sessions no longer count.
func (h *Handlers) methodLabel(method string) string {
	for _, provider := range h.providers {
		if provider.Issuer == method {
			return provider.Label
		}
	}
	switch {
	case method == access.ByDemoLink:
		return "the demo's link"
	case method == access.ByPassword && !h.options.NoPasswords:
		return "a password"
	default:
		return ""
	}
}

// accountIfAny is nil for someone who is not signed in.
func (h *Handlers) accountIfAny(c echo.Context) (*access.Account, error) {
	account, err := h.account(c)
	if memory.Unauthenticated.Is(err) {
		return nil, nil
	}
	return account, err
}

// accountOf returns the signed-in account. Only handlers behind signedIn may call it.
func accountOf(c echo.Context) *access.Account {
	account, _ := c.Get(accountKey).(*access.Account)
	return account
}

func visitorOf(account *access.Account, slug string) request.Visitor {
	visitor := request.Visitor{Person: ui.Person{Email: account.User.Email}}
	for _, membership := range account.Memberships {
		workspace := ui.Workspace{Slug: membership.Slug, Name: membership.Name}
		visitor.Workspaces = append(visitor.Workspaces, workspace)
		if workspace.Slug == slug {
			visitor.Workspace = workspace
			visitor.Zone = calendar.ZoneOrUTC(membership.TimeZone)
		}
	}
	return visitor
}
