package webtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

// recorder keeps the failures that would have gone to the test.
type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

func TestFaultsOfAPageFailTheTest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'")
		_, _ = io.WriteString(w, `<!doctype html><p style="color: red">Text</p><button></button><hr width="5000">`)
	}))
	defer server.Close()

	var seen recorder
	t.Run("faulty page", func(t *testing.T) {
		seen.TB = t
		b := New(&seen, server.URL)
		b.AllowErrors("expected")
		b.Go("/")
		b.Eval(`[console.error("broken script"), console.error("expected noise")]`)
		b.Axe()
	})
	for _, fault := range []string{"Content Security Policy", "broken script", "button-name", "dark: true", "wider than the window"} {
		assert.Contains(t, seen.failures, fault)
	}
	assert.NotContains(t, seen.failures, "expected noise")
}

func TestAClickFollowsAControlThatMoves(t *testing.T) {
	// The first button jumps from under the pointer as it is pressed, and the second takes its place.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(
			w,
			`<!doctype html><style>body {display: grid}</style><button>Keep</button><button>Delete</button><script>
			const clicked = [];
			document.addEventListener("click", (event) => clicked.push(event.target.textContent));
			document.addEventListener("pointerdown", (event) => (event.target.style.order = 1), {once: true});
		</script>`,
		)
	}))
	defer server.Close()

	b := New(t, server.URL)
	b.Go("/")
	b.Click("Keep")
	assert.Equal(t, "Keep", b.Eval("clicked"))
}

func TestMissingChromiumSaysWhatToDo(t *testing.T) {
	t.Setenv("STALE_CHROMIUM", t.TempDir()+"/missing")
	_, err := findChromium()
	assert.ErrorContains(t, err, "set STALE_CHROMIUM")
}
