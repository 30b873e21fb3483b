package request

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/ingest/files"
)

// These are the only pages of a workspace whose forms may be larger than memory.MaxBody.
const (
	UploadPage      = "/inbox/new"
	ArchivePage     = "/settings/integrations/:id/archive"
	ImportPage      = "/recalls/import"
	ImportFilesPage = ImportPage + "/:id/files"
)

var uploadRoutes = []string{
	"/w/:slug" + UploadPage,
	"/w/:slug" + ArchivePage,
	"/w/:slug" + ImportPage,
	"/w/:slug" + ImportFilesPage,
	"/api/v1/import",
}

const (
	// maxUpload leaves room for the form's text beside its files.
	maxUpload = files.MaxFile + memory.MaxBody
	maxFiles  = 200
	maxFields = 1000
	// maxFormText has room for a pasted text that is somewhat too long, so that the form can come back with it.
	maxFormText = 4 * files.MaxText
	uploadTime  = 15 * time.Minute
)

func bodyLimit(c echo.Context) int64 {
	if c.Request().Method == http.MethodPost && slices.Contains(uploadRoutes, c.Path()) {
		return maxUpload
	}
	return memory.MaxBody
}

// Upload decodes a form as Form does, and returns its files. On a refusal it has still decoded the fields that came first.
func Upload(c echo.Context, into any) (attachments []files.Attachment, err error) {
	values, sent, err := readParts(c)
	if errors.Is(err, http.ErrNotMultipart) {
		return nil, Form(c, into)
	}
	for _, file := range sent {
		attachments = append(attachments, file.Attachment)
	}
	return attachments, errors.Join(err, decodeForm(values, into))
}

type formFile struct {
	files.Attachment

	field string
}

// readParts reads a multipart form. On a refusal it also returns the parts that it had read by then.
func readParts(c echo.Context) (url.Values, []formFile, error) {
	parts, err := c.Request().MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return nil, nil, err
	}
	if err != nil {
		return nil, nil, bodyError(err)
	}
	// A server that cannot move the deadline keeps its usual one.
	_ = http.NewResponseController(c.Response().Writer).SetReadDeadline(time.Now().Add(uploadTime))
	var attachments []formFile
	values := url.Values{}
	room := files.MaxFile
	textRoom := maxFormText
	for read := 0; ; read++ {
		part, err := parts.NextPart()
		var data []byte
		switch {
		case err != nil:
		case part.FileName() == "":
			data, err = io.ReadAll(io.LimitReader(part, int64(textRoom)+1))
		default:
			data, err = io.ReadAll(part)
		}
		switch {
		case err == io.EOF: //nolint:errorlint // A body that was cut short wraps it.
			return values, attachments, nil
		case err != nil:
			return values, attachments, bodyError(err)
		case part.FileName() == "" && (len(data) > textRoom || read >= maxFields):
			refusal := memory.Errorf(
				memory.TooLarge, "Beside its files, a form can hold %d fields and %d MB of text. Send less at a time.",
				maxFields, maxFormText>>20,
			)
			return values, attachments, refusal
		case part.FileName() == "":
			values.Add(part.FormName(), string(data))
			textRoom -= len(data)
		case len(data) > room || len(attachments) == maxFiles:
			refusal := memory.FieldErrorf(
				memory.TooLarge, "file", "An upload can hold %d files and %d MB in all. Send less at a time.",
				maxFiles, files.MaxFile>>20,
			)
			return values, attachments, refusal
		default:
			attachments = append(attachments, formFile{files.Attachment{Name: part.FileName(), Data: data}, part.FormName()})
			room -= len(data)
		}
	}
}
