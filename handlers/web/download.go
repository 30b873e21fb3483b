package web

import (
	"log/slog"
	"mime"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

func attach(c echo.Context, name string) {
	c.Response().Header().Set(
		echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}),
	)
}

// exportPatience is how long a client may take over one part of an export.
const exportPatience = time.Minute

// patientWriter renews the write deadline for each part of a long answer, so that the whole has no time limit.
type patientWriter struct{ response *echo.Response }

func (w patientWriter) Write(part []byte) (int, error) {
	// A writer that takes no deadline has none to extend.
	_ = http.NewResponseController(w.response).SetWriteDeadline(time.Now().Add(exportPatience))
	return w.response.Write(part)
}

// cutShort ends an export whose status has been sent. A broken connection fails the download, and
// its last line warns whoever keeps the file anyway.
func cutShort(c echo.Context, cause error) {
	slog.WarnContext(c.Request().Context(), "an export was cut short", "cause", cause)
	c.Response().Flush()
	panic(http.ErrAbortHandler)
}
