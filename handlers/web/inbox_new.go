package web

import (
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/nodes"
	"stale/memory/trust"
	"stale/views/inbox"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) showNewMessage(c echo.Context, form inbox.Form, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Paste or upload", ui.SectionInbox)
	if err != nil {
		return err
	}
	speakers, err := call(c, h.memory.Trust.Choices, trust.ChoicesQuery{Find: form.Find, Chosen: form.SourceID})
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(refusal), inbox.NewPage(shell, form, speakers, refusal))
}

func (h *Handlers) addMessage(c echo.Context) error {
	// The caller is checked first, so that someone who will be refused cannot upload a hundred megabytes.
	if err := memory.MayWrite(request.Caller(c), nil); err != nil {
		return err
	}
	var form inbox.Form
	files, err := request.Upload(c, &form)
	form.LostFiles = len(files) > 0
	switch {
	case err != nil:
	case form.Step != "":
		err = h.takeStep(c, &form.NodeFields)
	default:
		var said nodes.Attribution
		said, err = attributionOf(c, form.NodeFields)
		if err != nil {
			break
		}
		message := ingest.Message{
			Text:        form.Text,
			SourceID:    form.SourceID,
			Author:      said.Author,
			URL:         said.URL,
			SentAt:      said.ObservedAt,
			Attachments: files,
		}
		var receipt ingest.Receipt
		receipt, err = call(c, h.inbox.Submit, message)
		if err == nil {
			return h.showSubmitted(c, receipt)
		}
	}
	refusal := page.Refusal(err)
	if err != nil && refusal == nil {
		return err
	}
	return h.showNewMessage(c, form, refusal)
}

func (h *Handlers) showSubmitted(c echo.Context, receipt ingest.Receipt) error {
	switch {
	case receipt.Repeated:
		return h.Redirect(
			c, parts.MessagePath(workspace(c), receipt.ID),
			ui.Flash{Message: "This very message has come in before, so nothing was added.", Tone: ui.Info},
		)
	case receipt.Parts > 1:
		return h.Redirect(c, workspace(c).Path("/inbox"), ui.Flash{Message: ui.Plural(receipt.Parts, "message") + " added."})
	default:
		return h.Redirect(c, parts.MessagePath(workspace(c), receipt.ID), ui.Flash{})
	}
}
