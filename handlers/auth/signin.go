package auth

import (
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	views "stale/views/auth"
	"stale/views/parts"
	"stale/views/ui"
)

// maxNextLength leaves room for the path in the cookie that goes through single sign-on.
const maxNextLength = 1200

// localPath returns next if a browser would take it for a page of this site, and else the front page.
func localPath(next string) string {
	confusing := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	onThisSite := strings.HasPrefix(next, "/") && !strings.HasPrefix(next, "//")
	if !onThisSite || strings.ContainsFunc(next, confusing) || len(next) > maxNextLength {
		return "/"
	}
	return next
}

func (h *Handlers) home(c echo.Context) error {
	if memberships := accountOf(c).Memberships; len(memberships) > 0 {
		return c.Redirect(http.StatusSeeOther, overviewPath(memberships[0].Slug))
	}
	return c.Redirect(http.StatusSeeOther, "/workspaces")
}

func overviewPath(slug string) string { return ui.Workspace{Slug: slug}.Path("") }

func (h *Handlers) ways(next string) views.Ways {
	ways := views.Ways{Next: localPath(next), Passwords: !h.options.NoPasswords, Resets: h.access.Mailer() != nil}
	for _, provider := range h.providers {
		ways.Providers = append(ways.Providers, views.Provider{Name: string(provider.Kind), Label: provider.Label})
	}
	return ways
}

func (h *Handlers) signInPage(c echo.Context) error {
	ways := h.ways(c.QueryParam("next"))
	if account, err := h.accountIfAny(c); err != nil {
		return err
	} else if account != nil {
		return c.Redirect(http.StatusSeeOther, ways.Next)
	}
	return page.Render(c, http.StatusOK, views.SignIn(ways, parts.Form{}))
}

func (h *Handlers) signIn(c echo.Context) error {
	var in struct {
		Email    string `json:"email"`
		Password string `json:"password"`
		Next     string `json:"next"`
	}
	if err := request.Form(c, &in); err != nil {
		return err
	}
	if err := h.requirePasswords(); err != nil {
		return err
	}
	signedIn, err := h.access.SignIn(c.Request().Context(), in.Email, in.Password, h.client(c))
	if refusal := page.Refusal(err); refusal != nil {
		if refusal.Code == memory.TooMany {
			c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(access.AttemptWindow.Seconds())))
		}
		return page.Render(c, int(refusal.Code), views.SignIn(h.ways(in.Next), page.Form(c, refusal)))
	} else if err != nil {
		return err
	}
	return h.startSession(c, signedIn, in.Next, ui.Flash{})
}

func (h *Handlers) requirePasswords() error {
	if h.options.NoPasswords {
		return memory.Errorf(memory.Forbidden, "Passwords are turned off here. Use single sign-on.")
	}
	return nil
}

func (h *Handlers) client(c echo.Context) access.Client {
	return access.Client{Address: c.RealIP(), Browser: c.Request().UserAgent(), Device: h.cookies.device.read(c)}
}

// startSession gives the browser its new session, if there is one, in place of any that it held.
func (h *Handlers) startSession(c echo.Context, signedIn access.SignedIn, next string, flash ui.Flash) error {
	if signedIn.Token != "" {
		if err := h.endSession(c); err != nil {
			return err
		}
		if err := h.cookies.session.write(c, signedIn.Token); err != nil {
			return err
		}
	}
	if signedIn.Device != "" {
		if err := h.cookies.device.write(c, signedIn.Device); err != nil {
			return err
		}
	}
	return h.pages.Redirect(c, localPath(next), flash)
}

func (h *Handlers) endSession(c echo.Context) error {
	return h.access.SignOut(c.Request().Context(), h.cookies.session.read(c))
}

func (h *Handlers) signOut(c echo.Context) error {
	if err := h.endSession(c); err != nil {
		return err
	}
	h.cookies.session.clear(c)
	if next := localPath(c.FormValue("next")); next != "/" {
		return c.Redirect(http.StatusSeeOther, next)
	}
	return c.Redirect(http.StatusSeeOther, ui.SignInPath)
}

func (h *Handlers) signInToDemo(c echo.Context) error {
	signedIn, err := h.access.SignInToDemo(c.Request().Context(), c.Param("token"), h.client(c))
	if memory.NotFound.Is(err) {
		// Opening the link a second time should not look like a fault to someone it has signed in.
		if account, _ := h.account(c); account != nil && account.User.Demo {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return h.startSession(c, signedIn, overviewPath(access.DemoSlug), ui.Flash{})
}
