// Package auth finds out who sent a request, and serves the pages for signing in, accounts,
// workspaces and their settings.
package auth

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/auth/sso"
	"stale/handlers/page"
	"stale/memory/access"
	"stale/memory/services"
	views "stale/views/auth"
)

type Options struct {
	// BaseURL is where people reach the pages, with no slash at the end.
	BaseURL     string
	NoPasswords bool
	Providers   []sso.Config
	Domains     []access.Domain
	// TrustedProxies holds IP addresses and CIDR ranges.
	TrustedProxies []string
	Log            *slog.Logger
}

type Handlers struct {
	access    *access.Service
	memory    *services.Services
	pages     *page.Pages
	options   Options
	cookies   cookies
	providers []*sso.Provider
	host      string
	address   echo.IPExtractor
}

func New(access *access.Service, mem *services.Services, pages *page.Pages, options Options) (*Handlers, error) {
	base, err := url.Parse(options.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("the base URL is malformed: %w", err)
	}
	if len(options.Providers) == 0 && (options.NoPasswords || len(options.Domains) > 0) {
		return nil, errors.New(
			"--no-passwords and --allow-domain need single sign-on; set up Google, GitHub or an OpenID Connect provider",
		)
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	h := &Handlers{
		access: access, memory: mem, pages: pages, options: options,
		cookies: newCookies(access, base.Scheme == "https"), host: strings.ToLower(base.Hostname()),
	}
	for _, config := range options.Providers {
		provider, err := sso.New(config, options.BaseURL)
		if err != nil {
			return nil, err
		}
		h.providers = append(h.providers, provider)
	}
	h.address, err = addressExtractor(options.TrustedProxies)
	return h, err
}

// Routes takes the group /w/:slug, which must already have the Workspace middleware.
func (h *Handlers) Routes(e *echo.Echo, workspace *echo.Group) {
	e.GET("/", h.home, h.signedIn)
	e.GET("/login", h.signInPage)
	e.POST("/login", h.signIn)
	e.GET(views.ProofPath, blank(h.showProof))
	e.POST(views.ProofPath, h.proveByPassword)
	e.GET(views.ForgotPath, blank(h.showForgot))
	e.POST(views.ForgotPath, h.requestReset)
	e.GET(access.ResetLink.Path(":token"), blank(h.showReset))
	e.POST(access.ResetLink.Path(":token"), h.finishReset)
	e.POST("/logout", h.signOut)
	e.GET("/auth/:provider", h.beginSSO)
	e.GET("/auth/:provider/callback", h.finishSSO)
	e.GET(access.DemoLink.Path(":token"), h.signInToDemo)
	for _, kind := range []access.LinkKind{access.SetupLink, access.InvitationLink} {
		e.GET(kind.Path(":token"), blank(h.showLink(kind)))
		e.POST(kind.Path(":token"), h.useLink(kind))
	}

	e.GET("/account", blank(h.showAccount), h.signedIn)
	e.POST("/account/password", h.changePassword, h.signedIn)
	e.POST("/account/sessions/end", h.endOtherSessions, h.signedIn)
	e.POST("/account/sessions/:id/end", h.endOneSession, h.signedIn)
	e.POST("/account/providers/:provider/connect", h.connect, h.signedIn)
	e.POST("/account/providers/:provider/disconnect", h.disconnect, h.signedIn)
	e.GET("/workspaces", blank(h.showWorkspaces), h.signedIn)
	e.POST("/workspaces", h.createWorkspace, h.signedIn)

	workspace.GET("/settings", blank(h.showRules))
	workspace.POST("/settings", h.changeRules)
	workspace.GET("/settings/people", blank(h.showPeople))
	workspace.POST("/settings/people/:id/role", h.changeRole)
	workspace.POST("/settings/people/:id/remove", h.removeMember)
	workspace.POST("/settings/people", h.invite)
	workspace.POST("/settings/invitations/:id/revoke", h.revokeInvitation)
	workspace.GET("/settings/agents", blank(h.showAgents))
	workspace.POST("/settings/agents", h.createKey)
	workspace.GET("/settings/agents/:name", blank(h.showAgent))
	workspace.POST("/settings/agents/:name", h.rotateKey)
	workspace.POST("/settings/agents/:name/revoke", h.revokeKey)
	workspace.POST("/settings/agents/:name/quarantine", h.quarantineAgent)
	workspace.POST("/settings/agents/:name/restore", h.restoreAgent)
	workspace.POST("/settings/agents/:name/user", h.setUserTrust)
	workspace.GET("/settings/workspace", blank(h.showWorkspace))
	workspace.POST("/settings/workspace", h.renameWorkspace)
	workspace.POST("/settings/workspace/retention", h.changeRetention)
	workspace.POST("/settings/workspace/delete", h.deleteWorkspace)
	workspace.POST("/settings/workspace/leave", h.leaveWorkspace)
}
