package webtest

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const seriousFindings = `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
	.filter(({impact}) => impact === "serious" || impact === "critical")
	.flatMap(({id, nodes}) => nodes.slice(0, 5).map((node) => id + ": " + node.html + "\n" + node.failureSummary))
	.join("\n\n"))`

var axeSource = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	for {
		source, err := os.ReadFile(filepath.Clean(filepath.Join(dir, ".tools/web/node_modules/axe-core/axe.min.js")))
		if err == nil {
			return source, nil
		}
		if dir == filepath.Dir(dir) {
			return nil, fmt.Errorf("axe-core is not installed; run .tools/web/install.sh: %w", os.ErrNotExist)
		}
		dir = filepath.Dir(dir)
	}
})

// Axe fails the test on a serious or critical accessibility finding in either theme,
// and if the page is wider than the window.
func (b *Browser) Axe() {
	b.t.Helper()
	require.False(b.t, b.noScript, "axe-core needs script")
	page := b.URL()
	if b.Eval("typeof axe") == "undefined" {
		source, err := axeSource()
		require.NoError(b.t, err)
		b.do(chromedp.Evaluate[chromedp.Void](string(source)))
	}
	for range 2 {
		if findings := b.Eval(seriousFindings); findings != "" {
			b.t.Errorf("accessibility of %s (dark: %t):\n%s", page, b.dark, findings)
		}
		b.SetDark(!b.dark)
	}
	overflow := b.Eval("document.documentElement.scrollWidth - document.documentElement.clientWidth")
	assert.Equal(b.t, "0", overflow, "pixels by which %s is wider than the window", page)
}

// Screenshot writes a PNG of the window, or of the whole page.
func (b *Browser) Screenshot(path string, fullPage bool) {
	b.t.Helper()
	b.settle()
	b.WaitFor(`document.fonts.status === "loaded"`)
	capture := chromedp.CaptureScreenshot()
	if fullPage {
		capture = chromedp.FullScreenshot(100)
	}
	require.NoError(b.t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(b.t, os.WriteFile(path, run(b, capture), 0o600))
}
