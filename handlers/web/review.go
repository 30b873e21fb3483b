package web

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/review"
	"stale/views/reviews"
	"stale/views/ui"
)

func (h *Handlers) reviewRoutes(g *echo.Group) {
	g.GET("/review", withReviewForm(h.queue))
	g.GET("/review/:id", withReviewForm(h.queue))
	g.POST("/review/:id", h.thenNext(h.decideItem))
	g.POST("/review/:id/open", h.attend)
	g.POST("/review/decide", h.thenNext(h.decidePicks))
	g.GET("/review/all", withReviewForm(h.previewMatching))
	g.POST("/review/all", withReviewForm(h.decideMatching))
	g.POST("/review/undo", withReviewForm(h.undo))
	g.POST("/review/snooze", h.thenNext(h.snooze))
	g.POST("/review/assign", h.thenNext(h.assign))
}

// reviewForm is all that the queue's addresses and forms carry.
type reviewForm struct {
	review.TriageFilter
	reviews.Input

	Cursor string `json:"cursor"`
	// Item is the one that is open.
	Item string `json:"item"`
	// Stay keeps it open after the change.
	Stay bool `json:"stay"`

	Decision review.Answer `json:"decision"`
	Basis    string        `json:"basis"`
	Endorse  bool          `json:"endorse"`
	KeepBoth bool          `json:"keep_both"`
	Hours    int           `json:"hours"`
	To       string        `json:"to"`
	Revision int64         `json:"revision"`
	Only     string        `json:"only"`
}

func (f reviewForm) links(c echo.Context) reviews.Links {
	return reviews.Links{Workspace: workspace(c), Filter: f.TriageFilter}
}

func withReviewForm(handle func(echo.Context, reviewForm) error) echo.HandlerFunc {
	return withForm(func(c echo.Context, form reviewForm) error {
		// A link must not be able to fill in the wording that a reviewer then approves.
		if c.Request().Method != http.MethodPost {
			form.Input = reviews.Input{}
		}
		form.Item = cmp.Or(request.ID(c), form.Item)
		return handle(c, form)
	})
}

// queue opens a link to a quiet item under that item's own tab.
func (h *Handlers) queue(c echo.Context, form reviewForm) error {
	if form.Item != "" && form.Tray == "" {
		item, err := call(c, h.memory.Review.Item, memory.IDQuery{ID: form.Item})
		if err != nil {
			return err
		}
		if item.Quiet && item.Status == memory.ItemPending {
			form.Tray = review.TrayQuiet
		}
	}
	return h.showQueue(c, form, nil)
}

func (h *Handlers) showQueue(c echo.Context, form reviewForm, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Review", ui.SectionReview)
	if err != nil {
		return err
	}
	q := reviews.Queue{
		Links:   form.links(c),
		Cursor:  form.Cursor,
		Asked:   form.Item != "",
		Input:   form.Input,
		Refusal: refusal,
	}
	if !q.Asked {
		// What was typed belongs to the selection, and not to whichever item opens.
		q.Input = reviews.Input{Picks: form.Picks}
		q.BulkNote = form.Note
	}
	q.List, err = call(
		c, h.memory.Review.Triage,
		review.TriageQuery{TriageFilter: form.TriageFilter, Page: memory.Page{Cursor: form.Cursor}, Around: form.Item},
	)
	if err != nil {
		return err
	}
	open := memory.IDQuery{ID: cmp.Or(form.Item, q.List.First)}
	if open.ID != "" {
		q.Case, err = call(c, h.memory.Review.Case, open)
		if err != nil {
			return err
		}
	}
	if caller := request.Caller(c); caller.Reviews() {
		q.Me = memory.Reviewer{ID: caller.Source, Name: caller.Name}
		q.Reviewers, err = call(c, h.memory.Review.Reviewers, struct{}{})
		if err != nil {
			return err
		}
		if open.ID != "" && !page.IsLiveUpdate(c) {
			if _, err := call(c, h.memory.Review.MarkViewing, open); err != nil {
				return err
			}
		}
	}
	shell.Wide = true
	shell.RefreshURL = q.Item(open.ID, "cursor", form.Cursor)
	return page.Render(c, page.Status(refusal), reviews.Page(shell, q))
}

func (h *Handlers) attend(c echo.Context) error {
	if _, err := call(c, h.memory.Review.MarkViewing, memory.IDQuery{ID: request.ID(c)}); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (h *Handlers) previewMatching(c echo.Context, form reviewForm) error {
	return h.showMatching(c, form, nil)
}

func (h *Handlers) showMatching(c echo.Context, form reviewForm, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Decide all that match", ui.SectionReview)
	if err != nil {
		return err
	}
	matching, err := call(c, h.memory.Review.PreviewMatching, form.TriageFilter)
	if err != nil {
		return err
	}
	return page.Render(
		c, page.Status(refusal),
		reviews.MatchingPage(
			shell, reviews.Matching{Links: form.links(c), Matching: matching, Note: form.Note, Refusal: refusal},
		),
	)
}
