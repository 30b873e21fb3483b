package webtest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

const lookEvery = 20 * time.Millisecond

//go:embed page.js
var pageFunctions string

// until evaluates an expression until it is not null. It asks from outside the page,
// so that it outlives navigations and works with script turned off.
func until[T any](b *Browser, what, expression string) T {
	b.t.Helper()
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); ; <-ticker.C {
		result, err := attempt(b, chromedp.Evaluate[*T](expression))
		if err == nil && result != nil {
			return *result
		}
		if time.Now().After(deadline) {
			page, _ := attempt(b, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 4000)`))
			b.t.Fatalf("gave up waiting for %s (last error: %v) on %s", what, err, page)
		}
	}
}

// ask waits for the answer of a function of page.js.
func ask[T any](b *Browser, function string, arguments ...string) T {
	b.t.Helper()
	encoded, err := json.Marshal(append([]string{}, arguments...))
	require.NoError(b.t, err)
	return until[T](b, function+string(encoded), fmt.Sprintf("%s.%s(...%s)", pageFunctions, function, encoded))
}

// WaitText waits until the page shows a text.
func (b *Browser) WaitText(text string) {
	b.t.Helper()
	ask[bool](b, "has", text)
}

// WaitNoText waits until the page does not show a text.
func (b *Browser) WaitNoText(text string) {
	b.t.Helper()
	ask[bool](b, "lacks", text)
}

// Wait waits until an element is visible.
func (b *Browser) Wait(selector string) {
	b.t.Helper()
	b.Text(selector)
}

// WaitGone waits until no matching element is visible.
func (b *Browser) WaitGone(selector string) {
	b.t.Helper()
	ask[bool](b, "gone", selector)
}

// WaitURL waits until the address contains a text.
func (b *Browser) WaitURL(part string) {
	b.t.Helper()
	ask[bool](b, "at", part)
}

// WaitFor waits until a JavaScript expression is true.
func (b *Browser) WaitFor(expression string) {
	b.t.Helper()
	until[bool](b, expression, "("+expression+") ? true : null")
}

// Text returns the text of the first visible match.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return ask[string](b, "text", selector)
}

// Value returns what a field holds. The field is named by its label or a selector.
func (b *Browser) Value(field string) string {
	b.t.Helper()
	return ask[string](b, "value", field)
}

// Count returns how many matching elements are visible.
func (b *Browser) Count(selector string) int {
	b.t.Helper()
	return ask[int](b, "count", selector)
}

// URL returns the current path and query.
func (b *Browser) URL() string {
	b.t.Helper()
	return ask[string](b, "url")
}

// Eval runs a JavaScript expression at once, awaits it, and returns its value as a string.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
}
