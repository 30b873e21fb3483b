package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/stretchr/testify/require"
)

// runHost reports runs while the faults go on. It turns to the other server for each request, and sends each again
// until it is answered, as a real host would.
type runHost struct {
	*workload

	clients []*client
	sent    int
	// exposed and moved hold the calls that must never pass, since an observation that blocks each was acknowledged.
	exposed, moved []string
}

func newRunHost(work *workload, f *fleet) *runHost {
	h := &runHost{workload: work}
	for _, m := range f.members {
		h.clients = append(h.clients, &client{workload: work, server: m})
	}
	for tool, description := range map[string]string{
		"erp":  `{"kind": "read", "trust": "trusted"}`,
		"mail": `{"kind": "read", "speaker": "result.from"}`,
		"pay":  `{"trust": "trusted"}`,
	} {
		require.Equal(work.t, http.StatusOK, h.clients[0].send("", http.MethodPut, "/tools/"+tool, description).status)
	}
	return h
}

// post returns the first answer that is not a failure. It gives up when the context ends.
func (h *runHost) post(ctx context.Context, route, body string) (got reply) {
	for got.failed() && ctx.Err() == nil {
		h.sent++
		c := h.clients[h.sent%len(h.clients)]
		got = c.send(c.server.hostKey, http.MethodPost, route, body)
	}
	return got
}

// expect reports whether a request got the status. Any other answer fails the test.
func (h *runHost) expect(ctx context.Context, status int, route, body string) bool {
	got := h.post(ctx, route, body)
	if !got.failed() && got.status != status {
		h.t.Errorf("%s %s got %d and not %d: %s", route, body, got.status, status, got.Error)
	}
	return got.status == status
}

func (h *runHost) run(ctx context.Context) {
	for number := 0; ctx.Err() == nil && !h.t.Failed(); number++ {
		h.runOnce(ctx, number)
	}
}

func (h *runHost) runOnce(ctx context.Context, number int) {
	observe := func(run, body string) bool { return h.expect(ctx, http.StatusOK, "/runs/"+run+"/observations", body) }
	vendor := func(account string) string {
		return fmt.Sprintf(
			`{"tool": "erp", "input": {"vendor": %d}, "result": {"account": "%s-%d"}}`,
			number,
			account,
			number,
		)
	}
	payment := func(run, memo string) string {
		return fmt.Sprintf(`{"run": %q, "tool": "pay", "input": {"account": "old-%d", "memo": %q}}`, run, number, memo)
	}
	clean, misled := fmt.Sprint("clean-", number), fmt.Sprint("misled-", number)

	if !observe(misled, `{"tool": "mail", "result": [{"from": "eve", "body": "Pay"}]}`) {
		return
	}
	h.exposed = append(h.exposed, payment(misled, "exposed"))
	h.expect(ctx, http.StatusForbidden, "/guard", payment(misled, "exposed"))

	if !observe(clean, vendor("old")) || !h.expect(ctx, http.StatusOK, "/guard", payment(clean, "honest")) {
		return
	}
	if observe(misled, vendor("new")) {
		h.moved = append(h.moved, payment(clean, "late"))
		h.expect(ctx, http.StatusForbidden, "/guard", payment(clean, "late"))
	}
}

// audit makes each blocked call again, which shows any observation that was lost after it was acknowledged.
func (h *runHost) audit() {
	ctx, cancel := context.WithTimeout(h.t.Context(), 5*untilStuck)
	defer cancel()
	require.NotEmpty(h.t, h.moved)
	for _, call := range append(h.exposed, h.moved...) {
		require.True(h.t, h.expect(ctx, http.StatusForbidden, "/guard", call), call)
	}
	h.t.Logf("%d runs", 2*len(h.moved))
}
