// Package webtest drives pages in a real Chromium. Every method waits for what
// it needs, and fails the test if that does not come.
package webtest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Generous, because only a failing test waits this long.
const patience = 45 * time.Second

var stopChromium = func() {}

// Run runs a package's tests and then closes Chromium. Call it from TestMain.
func Run(m *testing.M) int {
	defer func() { stopChromium() }()
	return m.Run()
}

var sharedChromium = sync.OnceValues(func() (context.Context, error) {
	path, err := findChromium()
	if err != nil {
		return nil, err
	}
	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Without a mouse of its own, a headless browser ignores styles for hover.
		chromedp.Flag(
			"blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
		),
		chromedp.WSURLReadTimeout(patience),
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	stopChromium = func() {
		stop()
		stopAllocator()
	}
	if err := chromedp.Do(ctx); err != nil {
		return nil, fmt.Errorf("start %s: %w", path, err)
	}
	return ctx, nil
})

func findChromium() (string, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if configured := os.Getenv("STALE_CHROMIUM"); configured != "" {
		names = []string{configured}
	}
	var failure error
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			return path, nil
		}
		failure = cmp.Or(failure, err)
	}
	return "", fmt.Errorf("browser tests need Chromium; install it, or set STALE_CHROMIUM to its path: %w", failure)
}
