package files

import (
	"archive/zip"
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"

	"stale/memory"
)

// kind is a format, as a message names it.
type kind string

const (
	kindPlain     kind = "text"
	kindMarkdown  kind = "Markdown"
	kindHTML      kind = "HTML"
	kindCSV       kind = "CSV"
	kindMail      kind = "mail"
	kindPDF       kind = "a PDF"
	kindWord      kind = "a Word document"
	kindWorkbook  kind = "an Excel workbook"
	kindSlides    kind = "a PowerPoint presentation"
	kindOutlook   kind = "an Outlook message"
	kindPicture   kind = "a picture"
	kindRecording kind = "a recording"
)

var textKinds = map[string]kind{
	".txt": kindPlain, ".md": kindMarkdown, ".markdown": kindMarkdown, ".html": kindHTML, ".htm": kindHTML,
	".xhtml": kindHTML, ".csv": kindCSV, ".tsv": kindCSV, ".eml": kindMail,
}

var binaryKinds = map[string]kind{
	".pdf":  kindPDF,
	".docx": kindWord,
	".pptx": kindSlides,
	".xlsx": kindWorkbook,
	".xlsm": kindWorkbook,
	".png":  kindPicture,
	".jpg":  kindPicture,
	".jpeg": kindPicture,
	".gif":  kindPicture,
	".webp": kindPicture,
	".tif":  kindPicture,
	".tiff": kindPicture,
	".bmp":  kindPicture,
}

// recordings maps extensions and media types to the extension that transcription endpoints know.
var recordings = map[string]string{
	".flac":           ".flac",
	".mp3":            ".mp3",
	".mp4":            ".mp4",
	".m4a":            ".m4a",
	".ogg":            ".ogg",
	".oga":            ".ogg",
	".opus":           ".ogg",
	".wav":            ".wav",
	".webm":           ".webm",
	"audio/mpeg":      ".mp3",
	"video/mp4":       ".mp4",
	"application/ogg": ".ogg",
	"audio/wave":      ".wav",
	"video/webm":      ".webm",
}

// identify believes a file's first bytes over its name, except among the kinds of text. The
// detail is a picture's media type or a recording's extension.
func identify(name string, data []byte) (found kind, detail string, err error) {
	extension := strings.ToLower(path.Ext(strings.TrimSpace(name)))
	media, _, _ := strings.Cut(http.DetectContentType(data), ";")
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	if starts("II*\x00") || starts("MM\x00*") {
		media = "image/tiff"
	}
	switch {
	case media == "application/pdf", extension == ".pdf" && bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")):
		return kindPDF, "", nil
	case media == "application/zip":
		return identifyArchive(extension, data)
	case starts("\xd0\xcf\x11\xe0") && extension == ".msg":
		return kindOutlook, "", nil
	case starts("\xd0\xcf\x11\xe0"):
		return "", "", invalid(
			"The file has a password, or is in an old Office format (.doc, .xls, .ppt). Save it as .docx, .xlsx or .pptx, with no password.",
		)
	case starts(`{\rtf`):
		return "", "", unsupported()
	// A sentence can start with "BM" or "ID3" too, but has no NUL.
	case strings.HasPrefix(media, "image/") && media != "image/x-icon" && bytes.IndexByte(data, 0) >= 0:
		return kindPicture, media, nil
	case textKinds[extension] != "":
		return textKinds[extension], "", nil
	case recordings[extension] != "":
		return kindRecording, recordings[extension], nil
	case binaryKinds[extension] != "":
		return "", "", damaged(binaryKinds[extension])
	case recordings[media] != "" && bytes.IndexByte(data, 0) >= 0:
		return kindRecording, recordings[media], nil
	case media == "text/html":
		return kindHTML, "", nil
	case media == "text/plain":
		return kindPlain, "", nil
	}
	return "", "", unsupported()
}

func kindByName(name string) kind { return binaryKinds[strings.ToLower(path.Ext(name))] }

func identifyArchive(extension string, data []byte) (kind, string, error) {
	archive, err := OpenArchive(data)
	if memory.TooLarge.Is(err) {
		return "", "", err
	} else if err != nil {
		if named := binaryKinds[extension]; named != "" {
			return "", "", damaged(named)
		}
		return "", "", unsupported()
	}
	has := func(prefix string) bool {
		return slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasPrefix(part.Name, prefix) })
	}
	switch {
	case has("word/"):
		return kindWord, "", nil
	case has("ppt/presentation.xml"):
		return kindSlides, "", nil
	case has("xl/workbook.xml"):
		return kindWorkbook, "", nil
	}
	return "", "", unsupported()
}

func unsupported() error {
	return invalid(
		"Stale cannot read this kind of file. Save it as text, Markdown, HTML, .eml, .msg, PDF, DOCX, PPTX, CSV or XLSX, or as a PNG, JPEG, GIF, WebP, TIFF or BMP picture.",
	)
}
