package request

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/views/imports"
)

// Import decodes an import's files, and its other fields from the form or the query string. It
// refuses a field that it does not know, since a misspelt dry_run would be a real import.
func Import(c echo.Context, into *sheets.Request) error {
	// The caller is checked first, so that someone who will be refused cannot upload a hundred megabytes.
	if err := importer.MayImport(Caller(c)); err != nil {
		return err
	}
	into.FreeFiles = true
	values, files, err := readParts(c)
	if errors.Is(err, http.ErrNotMultipart) {
		return memory.Errorf(
			memory.Invalid,
			"Send the files as multipart/form-data, in fields named file, things, flows, evidence and decisions.",
		)
	} else if err != nil {
		return err
	}
	for _, file := range files {
		into.Files = append(
			into.Files, importer.UploadedFile{File: memory.ImportFile(file.field), Name: file.Name, Data: file.Data},
		)
	}
	for _, file := range append([]memory.ImportFile{memory.AnyFile}, memory.ImportFiles...) {
		// A client may send a file with no name, and a browser sends an empty field for one that was not chosen.
		for _, text := range values[string(file)] {
			if text != "" {
				into.Files = append(into.Files, importer.UploadedFile{File: file, Name: string(file), Data: []byte(text)})
			}
		}
		delete(values, string(file))
	}
	query, err := queryValues(c)
	if err != nil {
		return err
	}
	return decodeJoined(values, query, into)
}

// decodeJoined refuses a switch that is given twice, of which the decoder would keep the last.
func decodeJoined(form, query url.Values, into *sheets.Request) error {
	for name, list := range query {
		form[name] = append(form[name], list...)
	}
	for _, name := range []string{"dry_run", "update"} {
		if given := form[name]; len(given) > 1 && given[0] != given[len(given)-1] {
			return memory.FieldErrorf(memory.Invalid, name, "%s is given twice, with different values. Give it once.", name)
		}
	}
	return decodeValues(strict, form, into)
}

// ImportChoices decodes the form of an import's preview. A text is typed into a field of its own, whose name is the
// subject after a prefix.
func ImportChoices(c echo.Context, into *sheets.Choices) error {
	if err := Form(c, into); err != nil {
		return err
	}
	form := c.Request().Form
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if subject, isText := strings.CutPrefix(name, imports.TextPrefix); isText && form.Get(name) != "" {
			into.Values = append(into.Values, sheets.Choice(subject, form.Get(name)))
		}
	}
	return nil
}
