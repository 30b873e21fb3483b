// Package hooks receives the webhooks of outside services. They are authenticated by signature, and have no caller.
package hooks

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory/connect"
)

func Routes(e *echo.Echo, integrations *connect.Service) {
	e.POST(connect.HookPath+"/:type/:id", func(c echo.Context) error {
		body, err := request.Raw(c)
		if err != nil {
			return err
		}
		reply, err := integrations.Deliver(c.Request().Context(), c.Param("type"), request.ID(c), c.Request().Header, body)
		if err != nil {
			return err
		}
		return c.String(http.StatusOK, reply)
	})
}
