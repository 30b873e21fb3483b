package backup

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Writer streams tables into a backup.
type Writer struct {
	Manifest

	archive *zip.Writer
}

// Write lets fill set the manifest and add the tables. The archive gets its index only if fill
// succeeds, so what a failed backup leaves in a pipe can never be restored.
func Write(to io.Writer, fill func(*Writer) error) (Manifest, error) {
	w := &Writer{Manifest: Manifest{Format: Format}, archive: zip.NewWriter(to)}
	// A snapshot holds back Postgres's vacuum, so speed counts for more than size.
	w.archive.RegisterCompressor(
		zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) },
	)
	if err := fill(w); err != nil {
		return Manifest{}, err
	}
	out, err := w.create(manifestName)
	if err == nil {
		err = json.MarshalWrite(out, w.Manifest, jsontext.Multiline(true))
	}
	if err != nil {
		return Manifest{}, err
	}
	return w.Manifest, w.archive.Close()
}

func (w *Writer) create(name string) (io.Writer, error) {
	return w.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.TakenAt})
}

// Add stores the rows that copyOut writes and counts.
func (w *Writer) Add(table Table, copyOut func(io.Writer) (int64, error)) error {
	out, err := w.create(table.path())
	if err == nil {
		table.Rows, err = copyOut(out)
	}
	if err != nil {
		return fmt.Errorf("copy the table %s: %w", table.Name, err)
	}
	w.Tables = append(w.Tables, table)
	return nil
}

// WriteFile puts a backup at path once it is whole and on disk, readable by its owner alone.
// It replaces an earlier backup, and no other file.
func WriteFile(path string, fill func(*Writer) error) (Manifest, error) {
	if err := requireReplaceable(path); err != nil {
		return Manifest{}, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.partial")
	if err != nil {
		return Manifest{}, fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	manifest, err := Write(draft, fill)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return Manifest{}, err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return Manifest{}, err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return Manifest{}, err
	}
	return manifest, errors.Join(folder.Sync(), folder.Close())
}

func requireReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name the file to write, or - for standard output", path)
	case info.Size() == 0:
		return nil
	}
	earlier, err := open(path)
	if err != nil {
		return fmt.Errorf("%s exists and is not a backup that this Stale can read; choose another name, or remove it", path)
	}
	return earlier.Close()
}
