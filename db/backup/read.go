package backup

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

const maxManifest = 1 << 20

var (
	errForeign = errors.New("is not a Stale backup; give a file that stale backup wrote, decrypted and not packed again")
	errDamaged = errors.New("is damaged or cut short; copy it again, or use another backup")
)

// File is a backup that has been read through once and found whole.
type File struct {
	Manifest
	io.Closer

	archive *zip.Reader
}

// Open checks every table against its checksum and its count of rows.
func Open(path string) (*File, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	for _, table := range file.Tables {
		err := file.Read(table, func(rows io.Reader) (int64, error) {
			var lines lineCounter
			_, err := io.Copy(&lines, rows)
			return int64(lines), err
		})
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s %w (%w)", path, errDamaged, err), file.Close())
		}
	}
	return file, nil
}

func open(path string) (*File, error) {
	// Opening a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; a backup is read twice, so save it to one first", path)
	}
	source, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	file := &File{Closer: source}
	file.archive, err = zip.NewReader(source, info.Size())
	if err == nil {
		err = file.readManifest()
	} else if err = errForeign; beginsAsZip(source) {
		err = errDamaged
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", path, err), source.Close())
	}
	return file, nil
}

func beginsAsZip(source io.ReaderAt) bool {
	var start [2]byte
	_, err := source.ReadAt(start[:], 0)
	return err == nil && string(start[:]) == "PK"
}

func (f *File) readManifest() error {
	in, err := f.archive.Open(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errForeign
	} else if err != nil {
		return errDamaged
	}
	defer func() { _ = in.Close() }()
	// The number is read by itself, since another format may give the rest other shapes.
	var numbered struct {
		Format int `json:"format"`
	}
	encoded, err := io.ReadAll(io.LimitReader(in, maxManifest))
	switch {
	case err != nil || json.Unmarshal(encoded, &numbered) != nil:
		return errDamaged
	case numbered.Format > Format:
		return fmt.Errorf("has format %d, and this Stale reads only up to %d; use a newer Stale", numbered.Format, Format)
	case json.Unmarshal(encoded, &f.Manifest) != nil || f.Format < 1 || len(f.Schema) == 0 || len(f.Tables) == 0:
		return errDamaged
	}
	return nil
}

// Read hands a table's rows to copyIn, which must take them all and count them.
func (f *File) Read(table Table, copyIn func(io.Reader) (int64, error)) error {
	in, err := f.archive.Open(table.path())
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	switch rows, err := copyIn(in); {
	case err != nil:
		return fmt.Errorf("table %s: %w", table.Name, err)
	case rows != table.Rows:
		return fmt.Errorf("table %s has %d rows, and should have %d", table.Name, rows, table.Rows)
	}
	return nil
}

// lineCounter counts rows, since COPY escapes every line break inside one.
type lineCounter int64

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}
