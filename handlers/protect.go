package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"stale/memory"
)

// failClosed turns a panic into the error that any other fault would give.
var failClosed = middleware.RecoverWithConfig(middleware.RecoverConfig{
	DisableStackAll: true, DisableErrorHandler: true,
	LogErrorFunc: func(_ echo.Context, err error, stack []byte) error { return panicError{err, stack} },
})

type panicError struct {
	fault error
	stack []byte
}

func (p panicError) Error() string { return "panic: " + p.fault.Error() + "\n" + string(p.stack) }

// protectiveHeaders keeps every answer out of caches, since a cached verdict may be out of date. Static files set
// their own headers.
func protectiveHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderCacheControl, "no-store")
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		return next(c)
	}
}

// refuseCrossOrigin stops another site from making a person's browser change anything.
func refuseCrossOrigin(baseURL string) (echo.MiddlewareFunc, error) {
	protection := http.NewCrossOriginProtection()
	err := protection.AddTrustedOrigin(baseURL)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return memory.Errorf(
					memory.Forbidden,
					"This request came from another site, so it was refused. Open Stale itself and try again there.",
				)
			}
			return next(c)
		}
	}, err
}
