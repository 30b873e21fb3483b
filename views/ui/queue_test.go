package ui_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/a-h/templ"

	"stale/handlers/web/webtest"
	"stale/static"
	"stale/views/ui"
)

const queuePath = "/w/acme/review"

// queue is a small review page, for the script to act on.
type queue struct {
	mu       sync.Mutex
	items    []string
	decided  []string
	revision int64
	version  int
	failWith int
}

func openQueue(t *testing.T) (*queue, *webtest.Browser, *httptest.Server) {
	t.Helper()
	t.Parallel()
	q := &queue{items: []string{"alpha", "bravo", "charlie"}, revision: 1}
	mux := http.NewServeMux()
	mux.Handle(static.Prefix, static.Handler())
	mux.Handle("/gallery", templ.Handler(gallery()))
	mux.Handle("/login", templ.Handler(signInPage()))
	mux.Handle(
		"/w/acme/memory",
		templ.Handler(with(ui.App(demoShell("Memory")), ui.PageHeader(ui.Header{Title: "All memory"}))),
	)
	mux.Handle("GET /w/acme/live", q.guarded(q.live))
	mux.Handle(
		"GET "+queuePath,
		q.guarded(func(w http.ResponseWriter, r *http.Request) { templ.Handler(q.page(r, "")).ServeHTTP(w, r) }),
	)
	mux.Handle("POST /decide", q.guarded(q.decide))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", ui.ContentSecurityPolicy)
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	browser := webtest.New(t, server.URL)
	browser.Go(queuePath)
	return q, browser, server
}

func (q *queue) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.failWith != 0 {
			page := with(ui.Plain("Error"), ui.Paragraph("Ask an admin."))
			templ.Handler(page, templ.WithStatus(q.failWith)).ServeHTTP(w, r)
			return
		}
		next(w, r)
	}
}

func (q *queue) change(apply func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	apply()
	q.revision++
}

func (q *queue) decisions() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.decided)
}

func (q *queue) live(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("revision") == strconv.FormatInt(q.revision, 10) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	_, _ = fmt.Fprint(w, q.revision)
}

func (q *queue) decide(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("note") == "bad" {
		templ.Handler(q.page(r, "Say more."), templ.WithStatus(http.StatusUnprocessableEntity)).ServeHTTP(w, r)
		return
	}
	q.decided = append(q.decided, r.Form["id"]...)
	q.items = slices.DeleteFunc(q.items, func(item string) bool { return slices.Contains(q.decided, item) })
	q.revision++
	http.Redirect(w, r, queuePath, http.StatusSeeOther)
}

func (q *queue) page(r *http.Request, problem string) templ.Component {
	shell := demoShell("Review")
	shell.Wide, shell.Revision, shell.Counts.Review = true, q.revision, len(q.items)
	if len(q.items) == 0 {
		return with(ui.App(shell), ui.Done("All reviewed", ""))
	}
	open := cmp.Or(r.FormValue("item"), q.items[0])
	shell.RefreshURL = queuePath + "?item=" + open
	var rows []templ.Component
	for _, item := range q.items {
		rows = append(
			rows,
			ui.Row(
				ui.Item{ID: item, Title: item, Href: queuePath + "?item=" + item, Current: item == open, Name: "id", Value: item},
			),
		)
	}
	const form = `form class="stack" method="post" action="/decide"`
	return with(ui.App(shell), ui.PageHeader(ui.Header{Title: "Review"}), tag(`div class="split"`,
		tag(form, ui.SelectAll(),
			tag(`div id="list" class="stack" data-live`,
				tag(`ul class="card rows split-list" data-rows="open"`, rows...),
				with(ui.Disclosure("more", ui.Btn{Label: "More"}, false), ui.Textarea(ui.Field{Name: "reason", Label: "Reason"}))),
			with(ui.BulkBar(), ui.Button(ui.Btn{Label: "Reject all", Confirm: "Reject {count} items?"}))),
		tag(fmt.Sprintf(`%s id="detail" data-evidence="%d"`, form, q.version),
			ui.Paragraph(fmt.Sprintf("Deciding %s v%d", open, q.version)), ui.Hidden("id", open),
			ui.Textarea(ui.Field{Name: "note", Label: "Note", Value: r.FormValue("note"), Error: problem}),
			tag(
				`div class="cluster"`, ui.Button(ui.Btn{Label: "Approve", Key: "a", Variant: ui.Primary}),
				ui.Button(
					ui.Btn{Label: "Peek", Href: queuePath + "?item=charlie", Attrs: templ.Attributes{"hx-target": "#detail"}},
				),
			))))
}
