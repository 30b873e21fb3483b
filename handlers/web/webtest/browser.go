package webtest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Browser is one tab, with cookies and storage of its own.
type Browser struct {
	t        testing.TB
	tab      context.Context
	baseURL  string
	dark     bool
	noScript bool
	allowed  []string
}

// New opens a tab of 1440 by 900 pixels in the light theme. It closes when the test ends,
// and fails the test if the page logged an error or broke its content security policy.
func New(t testing.TB, baseURL string) *Browser {
	t.Helper()
	chromium, err := sharedChromium()
	require.NoError(t, err)
	tab, closeTab := chromedp.NewContext(chromium, chromedp.WithNewBrowserContext())
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Do(tab), "open a tab")

	b := &Browser{t: t, tab: tab, baseURL: strings.TrimSuffix(baseURL, "/")}
	b.watchConsole()
	// Tabs of parallel tests each behave as the one in front.
	b.do(command(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	b.SetViewport(1440, 900)
	b.SetDark(false)
	return b
}

func (b *Browser) watchConsole() {
	ctx, stop := context.WithCancel(b.tab)
	messages := chromedp.Console(ctx)
	var problems []string
	var reader sync.WaitGroup
	reader.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if isProblem(message) {
				problems = append(problems, message.Text+" "+message.URL)
			}
		}
	})
	b.t.Cleanup(func() {
		stop()
		reader.Wait()
		for _, problem := range problems {
			if !slices.ContainsFunc(b.allowed, func(part string) bool { return strings.Contains(problem, part) }) {
				b.t.Errorf("browser console: %s", problem)
			}
		}
	})
}

// Chromium logs each refused or failed request, which pages handle; only a missing static file is a fault.
func isProblem(message chromedp.ConsoleMessage) bool {
	if message.Source == "network" {
		return strings.Contains(message.URL, "/static/") && strings.Contains(message.Text, "404")
	}
	return message.IsException() || message.Type == chromedp.ConsoleError
}

// AllowErrors lets console errors that contain any of these texts pass.
func (b *Browser) AllowErrors(texts ...string) { b.allowed = append(b.allowed, texts...) }

// SetViewport resizes the window.
func (b *Browser) SetViewport(width, height int) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

// SetDark sets the system's theme.
func (b *Browser) SetDark(dark bool) {
	b.t.Helper()
	b.dark = dark
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	b.do(
		command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}}),
	)
}

// DisableScript turns off the script of pages opened afterwards. Axe cannot run without it.
func (b *Browser) DisableScript() {
	b.t.Helper()
	b.noScript = true
	b.do(command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
}

func command[P, R any](cmd cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, cmd, params)
		return err
	})
}

func attempt[T any](b *Browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := attempt(b, action)
	require.NoError(b.t, err)
	return result
}

func (b *Browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}
