package files

import (
	"image"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	// smallestType is the height, in points, below which text cannot be read.
	smallestType = 2
	// paleLevel is the brightness from which ink may be lost on white paper.
	paleLevel = 235
	// faintContrast is the least difference in brightness that shows.
	faintContrast = 24
	// proofPixels is the longer side of the picture in which pale text is looked for.
	proofPixels = 1500
)

// pdfEye tells the words of one page that a reader can see.
type pdfEye struct {
	pdfReader

	page  requests.Page
	text  references.FPDF_TEXTPAGE
	paper structs.FPDF_FS_RECTF
	// proof is the page as it is drawn. It is made only for a page with pale or undrawn text, since that is slow.
	proof  *image.Gray
	isScan bool
}

// sees judges a word by its first and last letters.
func (e *pdfEye) sees(first, last int) bool {
	from := must(
		e.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: e.text, Index: first}),
	).Rect
	offPaper := from.Right < e.paper.Left || from.Left > e.paper.Right || from.Top < e.paper.Bottom ||
		from.Bottom > e.paper.Top
	if offPaper || max(from.Top-from.Bottom, from.Right-from.Left) < smallestType {
		return false
	}
	object, err := e.engine.FPDFText_GetTextObject(&requests.FPDFText_GetTextObject{TextPage: e.text, Index: first})
	if err != nil {
		return true // PDFium makes up some characters, which are not drawn by anything.
	}
	mode := must(e.engine.FPDFTextObj_GetTextRenderMode(
		&requests.FPDFTextObj_GetTextRenderMode{PageObject: object.TextObject},
	)).TextRenderMode
	undrawn := mode == enums.FPDF_TEXTRENDERMODE_INVISIBLE || mode == enums.FPDF_TEXTRENDERMODE_CLIP
	ink, err := e.engine.FPDFText_GetFillColor(&requests.FPDFText_GetFillColor{TextPage: e.text, Index: first})
	pale := err == nil && (min(ink.R, ink.G, ink.B) >= paleLevel || ink.A < faintContrast)
	if !undrawn && !pale {
		return true
	}
	if e.proof == nil {
		e.proof = e.draw(e.page, proofPixels)
		e.isScan = e.pictured(e.page, true)
	}
	to := must(e.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: e.text, Index: last})).Rect
	box := image.Rectangle{e.pixelAt(from.Left, from.Top), e.pixelAt(to.Right, to.Bottom)}.Canon()
	// A scan's own words lie undrawn over its picture, and white words show on a dark band.
	return (!undrawn || e.isScan) && hasMarks(e.proof, box.Inset(box.Dy()/5))
}

func (e *pdfEye) pixelAt(x, y float32) image.Point {
	at := must(e.engine.FPDF_PageToDevice(&requests.FPDF_PageToDevice{
		Page: e.page, SizeX: e.proof.Rect.Dx(), SizeY: e.proof.Rect.Dy(), PageX: float64(x), PageY: float64(y),
	}))
	return image.Pt(at.DeviceX, at.DeviceY)
}

func hasMarks(picture *image.Gray, box image.Rectangle) bool {
	box = box.Intersect(picture.Rect)
	darkest, lightest := 255, 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			level := int(picture.GrayAt(x, y).Y)
			darkest, lightest = min(darkest, level), max(lightest, level)
		}
	}
	return lightest-darkest >= faintContrast
}
