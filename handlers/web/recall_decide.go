package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/recall"
	"stale/views/parts"
	"stale/views/recalls"
	"stale/views/ui"
)

// recallDecision applies a form, and says what it did.
type recallDecision func(echo.Context, recalls.Ruling) (done string, err error)

// decisionHandler answers a form on a page of a recall, and returns to that page.
func (h *Handlers) decisionHandler(apply recallDecision, view recallView, relative string) echo.HandlerFunc {
	return func(c echo.Context) error {
		here := pageOfForm(c, relative)
		return h.applyDecision(c, apply, view, recalls.Frame{Here: here}, here.RequestURI())
	}
}

func (h *Handlers) applyDecision(
	c echo.Context, apply recallDecision, view recallView, f recalls.Frame, then string,
) error {
	var done string
	err := request.Form(c, &f.Sent)
	if err == nil {
		done, err = apply(c, f.Sent)
	}
	if err != nil {
		return h.showRecallRefusal(c, view, f, err)
	}
	return h.Redirect(c, then, ui.Flash{Message: done})
}

// showRecallRefusal shows a page again with the reason why its form was refused. Any other error is returned.
func (h *Handlers) showRecallRefusal(c echo.Context, view recallView, f recalls.Frame, err error) error {
	f.Refusal = page.Refusal(err)
	if f.Refusal == nil || f.Refusal.Code == memory.Forbidden {
		return err
	}
	return h.showRecall(c, view, f)
}

// withSummary adds a summary of the recall to the message about a change. The change is already made, so failing to
// read the recall is not an error.
func (h *Handlers) withSummary(c echo.Context, done string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if h.awaitRecall(c) == nil {
		if board, err := h.recallBoard(c); err == nil {
			done += " " + recalls.Standing(board.Recall)
		}
	}
	return done, nil
}

func (h *Handlers) answerRecall(c echo.Context, form recalls.Ruling) (string, error) {
	answer := recall.Answer{
		ID:       request.ID(c),
		Question: form.Question,
		Sound:    form.Sound,
		Note:     form.Note,
		Basis:    form.Basis,
	}
	_, err := call(c, h.memory.Recalls.Answer, answer)
	return h.withSummary(c, "Answered.", err)
}

func (h *Handlers) holdUnit(c echo.Context, form recalls.Ruling) (string, error) {
	_, err := call(c, h.memory.Recalls.HoldUnit, recall.Hold{ID: request.ID(c), UnitID: thingID(c), Reason: form.Text})
	return h.withSummary(c, "Held.", err)
}

// liftHandler returns to the page with the lift's revision in its address, so that the page shows what came of it.
func (h *Handlers) liftHandler(view recallView) echo.HandlerFunc {
	return func(c echo.Context) error {
		f := recalls.Frame{Here: c.Request().URL}
		var entry *recall.LiftEntry
		err := request.Form(c, &f.Sent)
		if err == nil {
			lift := recall.Lift{ID: request.ID(c), ThingIDs: f.Sent.ThingIDs, Note: f.Sent.Note, Basis: f.Sent.Basis}
			entry, err = call(c, h.memory.Recalls.LiftHolds, lift)
		}
		if err != nil {
			return h.showRecallRefusal(c, view, f, err)
		}
		query := c.QueryParams()
		query.Set("lifted", strconv.FormatInt(entry.Revision, 10))
		return h.Redirect(c, f.Here.EscapedPath()+"?"+query.Encode(), ui.Flash{})
	}
}

func (h *Handlers) dismissNotice(c echo.Context, form recalls.Ruling) (string, error) {
	dismissal := recall.NoticeDismissal{NoticeRef: noticeRef(c), Basis: form.Basis, Note: form.Why}
	_, err := call(c, h.memory.Recalls.DismissNotice, dismissal)
	return "Dismissed the draft.", err
}

func (h *Handlers) approveNotice(c echo.Context, form recalls.Ruling) (string, error) {
	_, err := call(
		c, h.memory.Recalls.ApproveNotice,
		recall.NoticeDecision{NoticeRef: noticeRef(c), Basis: form.Basis, Note: form.Note},
	)
	return "Approved the notice.", err
}

func (h *Handlers) addToNotice(c echo.Context, form recalls.Ruling) (string, error) {
	_, err := call(c, h.memory.Recalls.AddToNotice, recall.NoticeAddition{NoticeRef: noticeRef(c), Text: form.Text})
	return "Saved the wording.", err
}

// downloadNotice is a POST, since the log records who took the notice.
func (h *Handlers) downloadNotice(c echo.Context) error {
	file, err := call(c, h.memory.Recalls.DownloadNotice, noticeRef(c))
	if refusal := page.Refusal(err); refusal != nil && refusal.Code == memory.Conflict {
		return h.showRecall(c, h.recallNotice, recalls.Frame{Here: pageOfForm(c, ".."), Refusal: refusal})
	}
	if err != nil {
		return err
	}
	attach(c, file.Name)
	return c.Blob(http.StatusOK, file.ContentType, file.Content)
}

func (h *Handlers) endRecall(ending recalls.Ending) echo.HandlerFunc {
	operation := h.memory.Recalls.Close
	done := "Closed the recall, and retracted its suspect facts."
	if ending == recalls.Cancelling {
		operation = h.memory.Recalls.Cancel
		done = "Cancelled the recall, lifted its holds, and put back what it had changed."
	}
	apply := func(c echo.Context, form recalls.Ruling) (string, error) {
		_, err := call(c, operation, recall.Ending{ID: request.ID(c), Reason: form.Note, Basis: form.Basis})
		return done, err
	}
	return func(c echo.Context) error {
		return h.applyDecision(
			c, apply, endingView(ending), recalls.Frame{Here: c.Request().URL},
			parts.RecallPath(workspace(c), request.ID(c)),
		)
	}
}
