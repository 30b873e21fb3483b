package auth

import (
	"net/http"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"stale/memory/access"
)

const (
	deviceLifetime  = 365 * 24 * time.Hour
	attemptLifetime = 10 * time.Minute
)

type cookies struct {
	// session holds the session's id and nothing else.
	session cookie
	// device marks a browser that has signed in before, and outlasts signing out.
	device cookie
	// attempt ties a provider's answer to the browser that asked for it.
	attempt cookie
	// proof holds what a provider has proved, while its person signs in to the account that has their address.
	proof cookie
}

func newCookies(keys *access.Service, secure bool) cookies {
	named := func(name string, life time.Duration) cookie {
		store := sessions.NewCookieStore(keys.DerivedKey("sign "+name), keys.DerivedKey("encrypt "+name))
		// Strict would drop the cookie on the way back from a provider, and on a link from a chat.
		store.Options = &sessions.Options{Path: "/", HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode}
		store.MaxAge(int(life.Seconds()))
		if secure {
			// The prefix stops a sibling subdomain from planting one.
			name = "__Host-" + name
		}
		return cookie{name, store}
	}
	return cookies{
		session: named("stale_session", access.SessionLifetime),
		device:  named("stale_device", deviceLifetime),
		attempt: named("stale_sso", attemptLifetime),
		proof:   named("stale_proof", attemptLifetime),
	}
}

// cookie holds one string, signed and encrypted.
type cookie struct {
	name  string
	store *sessions.CookieStore
}

const cookieField = "id"

// read treats a cookie that is forged or too old as missing.
func (k cookie) read(c echo.Context) string {
	session, _ := k.store.New(c.Request(), k.name)
	value, _ := session.Values[cookieField].(string)
	return value
}

func (k cookie) write(c echo.Context, value string) error {
	session := sessions.NewSession(k.store, k.name)
	session.Options = k.store.Options
	session.Values[cookieField] = value
	return k.store.Save(c.Request(), c.Response(), session)
}

func (k cookie) clear(c echo.Context) {
	options := *k.store.Options
	options.MaxAge = -1
	c.SetCookie(sessions.NewCookie(k.name, "", &options))
}
