// Package static embeds the style sheet, script, font and icons, and serves them.
package static

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Prefix is the path under which Handler must be mounted.
const Prefix = "/static/"

//go:embed dist js favicon.svg
var files embed.FS

// The system's MIME table varies between machines, and browsers refuse a module of the wrong type.
var contentTypes = map[string]string{
	".css":   "text/css; charset=utf-8",
	".js":    "text/javascript; charset=utf-8",
	".svg":   "image/svg+xml",
	".txt":   "text/plain; charset=utf-8",
	".woff2": "font/woff2",
}

type asset struct {
	plain   []byte
	gzipped func() []byte
}

// One hash covers all files, so that they can refer to each other by relative URL.
var assets, version = mustLoad()

func mustLoad() (map[string]asset, string) {
	loaded := map[string]asset{}
	hash := sha256.New()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		hash.Write(fmt.Appendf(nil, "%s %x\n", name, sha256.Sum256(content)))
		loaded[name] = asset{content, sync.OnceValue(func() []byte { return compress(content) })}
		return err
	})
	if err != nil {
		panic(fmt.Errorf("read embedded files: %w", err))
	}
	return loaded, hex.EncodeToString(hash.Sum(nil)[:6])
}

func compress(content []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	// Writing to a buffer cannot fail.
	_, _ = writer.Write(content)
	_ = writer.Close()
	return out.Bytes()
}

// URL returns the content-hashed address of a file, such as "dist/app.css".
func URL(name string) string {
	return Prefix + version + "/" + name
}

// Icon returns the shapes of a 24 by 24 icon, without the enclosing svg element.
func Icon(name string) (string, error) {
	file, found := assets["dist/icons/"+name+".svg"]
	if !found {
		return "", fmt.Errorf("no icon %q: add it to .tools/web/icons.txt and run .tools/web/build.sh", name)
	}
	_, element, _ := strings.Cut(string(file.plain), "<svg")
	_, shapes, _ := strings.Cut(element, ">")
	shapes, _, _ = strings.Cut(shapes, "</svg>")
	return strings.Join(strings.Fields(shapes), " "), nil
}

// Handler serves the addresses that URL returns. It expects the whole path, Prefix included.
func Handler() http.Handler {
	return http.HandlerFunc(serve)
}

func serve(w http.ResponseWriter, r *http.Request) {
	requested, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
	file, found := assets[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("X-Content-Type-Options", "nosniff")
	header.Add("Vary", "Accept-Encoding")
	if requested == version {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	} else {
		// During a rolling upgrade, another version's address must not be cached with this content.
		header.Set("Cache-Control", "no-store")
	}
	content := file.plain
	if acceptsGzip(r) && len(file.gzipped()) < len(content) {
		content = file.gzipped()
		header.Set("Content-Encoding", "gzip")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func acceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		name, weight, weighted := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
		if name == "gzip" {
			quality, _ := strconv.ParseFloat(weight, 64)
			return !weighted || quality > 0
		}
	}
	return false
}
