package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/reconcile"
	"stale/views/inbox"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) inboxRoutes(g *echo.Group) {
	g.GET("/inbox", withForm(h.messages))
	g.GET("/inbox/new", func(c echo.Context) error { return h.showNewMessage(c, inbox.Form{}, nil) })
	g.POST(request.UploadPage, h.addMessage)
	g.GET("/inbox/speakers", h.findSpeakers(inbox.Speakers))
	g.POST("/inbox/retry", h.retryMessages)
	g.GET("/inbox/:id", h.message)
	g.GET("/inbox/:id/file", h.messageFile)
	g.POST("/inbox/:id/retry", h.retryMessages)
	g.POST("/inbox/:id/facts", withForm(h.makeFact))
}

func (h *Handlers) messages(c echo.Context, in ingest.ListQuery) error {
	shell, err := h.pollingShell(c, h.inboxToken(), "Inbox", ui.SectionInbox)
	if err != nil {
		return err
	}
	list, err := call(c, h.inbox.List, in)
	if err != nil {
		return err
	}
	return page.Render(
		c, http.StatusOK,
		inbox.ListPage(
			shell, inbox.List{List: list, State: in.State, Here: c.Request().URL, Writes: request.Caller(c).Reviews()},
		),
	)
}

func (h *Handlers) message(c echo.Context) error {
	var m inbox.Message
	if err := request.Form(c, &m.Query); err != nil {
		return err
	}
	return h.showMessage(c, m)
}

func (h *Handlers) showMessage(c echo.Context, m inbox.Message) error {
	shell, err := h.pollingShell(c, h.inboxToken(), "Message", ui.SectionInbox)
	if err != nil {
		return err
	}
	m.Query.ID = request.ID(c)
	m.Writes = request.Caller(c).Reviews()
	m.Detail, err = call(c, h.inbox.Detail, m.Query)
	if err != nil {
		return err
	}
	if m.Refusal != nil {
		shell.RefreshURL = parts.MessagePath(shell.Workspace, m.ID)
	}
	return page.Render(c, page.Status(m.Refusal), inbox.MessagePage(shell, m))
}

// messageFile never lets a browser show the file, which a stranger may have written.
func (h *Handlers) messageFile(c echo.Context) error {
	file, err := call(c, h.inbox.File, ingest.Query{ID: request.ID(c)})
	if err != nil {
		return err
	}
	attach(c, file.Name)
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; sandbox")
	return c.Blob(http.StatusOK, echo.MIMEOctetStream, file.Data)
}

func (h *Handlers) retryMessages(c echo.Context) error {
	count, err := call(c, h.inbox.Retry, ingest.Retry{ID: request.ID(c)})
	if err != nil {
		return err
	}
	back := workspace(c).Path("/inbox")
	if request.ID(c) != "" {
		back = parts.MessagePath(workspace(c), request.ID(c))
	}
	return h.Redirect(c, back, ui.Flash{Message: inbox.Retried(count)})
}

func (h *Handlers) makeFact(c echo.Context, in reconcile.Passage) error {
	in.ID = request.ID(c)
	claim, err := call(c, h.inbox.MakeFact, in)
	if refusal := page.Refusal(err); refusal != nil && refusal.Code != memory.Forbidden {
		return h.showMessage(c, inbox.Message{Passage: in, Refusal: refusal})
	} else if err != nil {
		return err
	}
	return h.Redirect(c, parts.MessagePath(workspace(c), in.ID), ui.Flash{Message: inbox.MadeFact(claim)})
}
