package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxPages        = 1000
	maxScannedPages = 50
	// scanPixels is the longer side of a rendered page: about 260 to the inch for A4.
	scanPixels = 3000
	// stampLength is how much text a scan may carry, such as a page number or the scanner's name.
	stampLength = 100
)

// pdfEngines runs PDFium as WebAssembly, with no files, no network and 1 GB of memory, so that a
// hostile PDF can harm only its own instance. Compiling it takes seconds, so that waits for the first PDF.
var pdfEngines = sync.OnceValues(func() (pdfium.Pool, error) {
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(1 << 30 / 65536).
		WithCloseOnContextDone(true)
	if folder, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "stale", "pdf")); err == nil {
			runtime = runtime.WithCompilationCache(cache)
		}
	}
	return webassembly.Init(webassembly.Config{
		MaxTotal: 2, RuntimeConfig: runtime, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
})

// pdfPage has words, or else is a scan, as a PNG.
type pdfPage struct {
	words []word
	scan  []byte
}

func (r Reader) readPDF(ctx, parsing context.Context, data []byte, out *outline) error {
	pages, err := parsePDF(parsing, data)
	if err != nil {
		return err
	}
	for i, page := range pages {
		if page.scan == nil {
			layOut(page.words, out)
		} else if err := r.recognise(ctx, fmt.Sprintf("Page %d, which is a picture,", i+1), "image/png", page.scan, out); err != nil {
			return err
		}
	}
	return nil
}

func parsePDF(ctx context.Context, data []byte) (pages []pdfPage, err error) {
	pool, err := pdfEngines()
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("waiting for the PDF reader: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { _ = engine.Kill() })
	defer func() {
		if recover() != nil {
			pages = nil
			err = damaged(kindPDF)
		}
		if stop() {
			_ = engine.Close()
		} else {
			pages = nil
			err = context.Cause(ctx)
		}
	}()
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, invalid("The PDF has a password. Save a copy with none, and send that.")
	} else if err != nil {
		return nil, damaged(kindPDF)
	}
	return pdfReader{engine}.pages(opened.Document)
}

type pdfReader struct{ engine pdfium.Pdfium }

// must panics on an error, and parsePDF recovers. Any call to PDFium can fail, and the cause is always the file.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p pdfReader) pages(document references.FPDF_DOCUMENT) (pages []pdfPage, err error) {
	count := must(p.engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document})).PageCount
	if count > maxPages {
		return nil, tooLarge("The PDF has %d pages, and the limit is 1,000.", count)
	}
	at := func(index int) requests.Page {
		return requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}}
	}
	var scans []int
	characters := 0
	for i := range count {
		text := must(p.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: at(i)})).TextPage
		length := must(p.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})).Count
		characters += length
		if characters > MaxText {
			return nil, tooMuchText()
		}
		page := pdfPage{words: p.words(at(i), text, length)}
		must(p.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}))
		if (length < stampLength || len(page.words) == 0) && p.pictured(at(i), len(page.words) > 0) {
			scans = append(scans, i)
		}
		pages = append(pages, page)
	}
	if len(scans) > maxScannedPages {
		return nil, tooLarge("The PDF has %d scanned pages, and the limit is %d.", len(scans), maxScannedPages)
	}
	for _, i := range scans {
		pages[i].scan = p.render(at(i))
	}
	return pages, nil
}

func (p pdfReader) words(page requests.Page, text references.FPDF_TEXTPAGE, length int) (words []word) {
	turns := int(must(p.engine.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page})).PageRotation)
	box := func(index int) word {
		rect := must(p.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: index})).Rect
		w := word{
			left:   float64(rect.Left),
			right:  float64(rect.Right),
			top:    -float64(rect.Top),
			bottom: -float64(rect.Bottom),
		}
		for range turns {
			w = word{left: -w.bottom, right: -w.top, top: w.left, bottom: w.right}
		}
		return w
	}
	eye := pdfEye{pdfReader: p, page: page, text: text}
	eye.paper = must(p.engine.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: page})).Rect
	var letters []uint16
	finish := func(last int) {
		if len(letters) == 0 {
			return
		}
		w, end := box(last-len(letters)+1), box(last)
		w.text = string(utf16.Decode(letters))
		w.left = min(w.left, end.left)
		w.right = max(w.right, end.right)
		if eye.sees(last-len(letters)+1, last) {
			words = append(words, w)
		}
		letters = letters[:0]
	}
	for i := range length {
		switch letter := must(p.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})).Unicode; {
		case unicode.IsSpace(rune(letter)):
			finish(i - 1)
		case letter == 2: // PDFium's mark for a hyphen that ends a line.
			letters = append(letters, '\u00ad')
			finish(i)
		case letter > 0xffff:
			letters = append(letters, unicode.ReplacementChar)
		default:
			letters = append(letters, uint16(letter))
		}
	}
	finish(length - 1)
	return words
}

// pictured reports whether a page with little text has more to show: anything at all if it has no
// words, and otherwise a picture over a third of it.
func (p pdfReader) pictured(page requests.Page, hasWords bool) bool {
	count := must(p.engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count
	if !hasWords {
		return count > 0
	}
	size := must(p.engine.GetPageSize(&requests.GetPageSize{Page: page}))
	for i := range count {
		object := must(p.engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})).PageObject
		if must(
			p.engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object}),
		).Type != enums.FPDF_PAGEOBJ_IMAGE {
			continue
		}
		b := must(p.engine.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}))
		if float64((b.Right-b.Left)*(b.Top-b.Bottom)) > size.Width*size.Height/3 {
			return true
		}
	}
	return false
}

func (p pdfReader) draw(page requests.Page, pixels int) *image.Gray {
	rendered := must(p.engine.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: page, Width: pixels, Height: pixels, ImageFormat: requests.RenderImageFormatGrayscale,
	}))
	defer rendered.Cleanup()
	grey := *rendered.Result.RenderedImage.(*image.Gray)
	grey.Pix = bytes.Clone(grey.Pix) // They lie in the engine's memory.
	return &grey
}

// render gives nil for a page that turns out to be blank.
func (p pdfReader) render(page requests.Page) []byte {
	grey := p.draw(page, scanPixels)
	if blank(grey) {
		return nil
	}
	var file bytes.Buffer
	return must(&file, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, grey)).Bytes()
}

func blank(picture *image.Gray) bool {
	for y := range picture.Rect.Dy() {
		if row := picture.Pix[y*picture.Stride:][:picture.Rect.Dx()]; bytes.Count(row, picture.Pix[:1]) < len(row) {
			return false
		}
	}
	return true
}
