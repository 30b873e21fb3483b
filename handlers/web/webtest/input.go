package webtest

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

var namedKeys = map[string]string{
	"Enter": kb.Enter, "Escape": kb.Escape, "Tab": kb.Tab, "Space": " ", "Backspace": kb.Backspace,
	"ArrowUp": kb.ArrowUp, "ArrowDown": kb.ArrowDown, "ArrowLeft": kb.ArrowLeft, "ArrowRight": kb.ArrowRight,
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Go opens a path of the server, or a whole address.
func (b *Browser) Go(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.baseURL + address
	}
	b.do(chromedp.Navigate(address))
	b.settle()
}

// Back presses the browser's back button.
func (b *Browser) Back() {
	b.t.Helper()
	entry := b.Eval("navigation.currentEntry.key")
	b.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	b.WaitFor(`!navigation.transition && navigation.currentEntry.key !== "` + entry + `"`)
	b.settle()
}

// Click clicks a link, button, summary or label, named by its text or a selector, once nothing covers it.
// If a live update or a font moves it meanwhile, the page never gets that click, and it is aimed at again.
// It then moves the pointer away, where it holds up no live update.
// A link or form that is not boosted loads a new page: follow it with WaitText or WaitURL.
func (b *Browser) Click(target string) {
	b.t.Helper()
	const aims = 5
	for range aims {
		at := ask[point](b, "aim", target)
		b.do(chromedp.MouseClickXY(at.X, at.Y), moveTo(point{}))
		if !ask[bool](b, "missed") {
			return
		}
	}
	b.t.Fatalf("%q moved away from each of %d clicks", target, aims)
}

// Hover rests the pointer on an element, named as for Click.
func (b *Browser) Hover(target string) {
	b.t.Helper()
	b.do(moveTo(ask[point](b, "point", target)))
}

func moveTo(at point) chromedp.Action[chromedp.Void] {
	return chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y)
}

// Fill focuses a field, named by its label or a selector, and sets its text or chooses its option.
func (b *Browser) Fill(field, value string) {
	b.t.Helper()
	ask[bool](b, "fill", field, value)
}

// Attach chooses files in the first visible field for them. Its script must be on.
func (b *Browser) Attach(files map[string][]byte) {
	b.t.Helper()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		pairs = append(pairs, name, base64.StdEncoding.EncodeToString(files[name]))
	}
	ask[bool](b, "attach", pairs...)
}

// Press presses keys in turn, each once the page is ready for it.
// A key is a character, or a name such as "Enter", "Escape" or "Tab".
func (b *Browser) Press(keys ...string) {
	b.t.Helper()
	// The keys all get the same timestamp, so that a slow machine does not break up a sequence such as g, r.
	at := time.Now()
	for _, key := range keys {
		if named, found := namedKeys[key]; found {
			key = named
		}
		require.Equal(b.t, 1, utf8.RuneCountInString(key), "%q is not one key", key)
		if !b.noScript {
			ask[bool](b, "seen")
		}
		b.do(keystroke([]rune(key)[0], at))
	}
	b.settle()
}

// keystroke sends the character with the key, as a keyboard does. chromedp's own
// sends it apart, which types it even when the page has taken the key as a shortcut.
func keystroke(key rune, at time.Time) chromedp.Action[chromedp.Void] {
	events := kb.Encode(key)
	down := *events[0]
	up := *events[len(events)-1]
	down.Timestamp = input.TimeSinceEpoch(float64(at.UnixMilli()) / 1000)
	for _, event := range events {
		down.Text = cmp.Or(down.Text, event.Text)
	}
	return chromedp.Steps(command(input.DispatchKeyEvent, down), command(input.DispatchKeyEvent, up))
}

func (b *Browser) settle() {
	b.t.Helper()
	ask[bool](b, "idle")
}
