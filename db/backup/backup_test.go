package backup

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const rows = "1\tnine\\nthousand\n2\t\\N\n"

func sample(w *Writer) error {
	w.Schema = []int64{1}
	return w.Add(Table{Name: "prices", Columns: []string{"id", "text"}}, func(out io.Writer) (int64, error) {
		_, err := io.WriteString(out, rows)
		return 2, err
	})
}

func written(t *testing.T, fill func(*Writer) error) []byte {
	t.Helper()
	var out bytes.Buffer
	_, err := Write(&out, fill)
	require.NoError(t, err)
	return out.Bytes()
}

// readBack returns the manifest and the rows of a file with these bytes.
func readBack(t *testing.T, dir string, data []byte) (Manifest, string, error) {
	t.Helper()
	path := filepath.Join(dir, "copy")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	file, err := Open(path)
	if err != nil {
		return Manifest{}, "", err
	}
	var found bytes.Buffer
	require.NoError(t, file.Read(file.Tables[0], func(in io.Reader) (int64, error) {
		_, err := found.ReadFrom(in)
		return 2, err
	}))
	return file.Manifest, found.String(), file.Close()
}

func TestNoDamageIsReadAsOtherRows(t *testing.T) {
	whole, dir := written(t, sample), t.TempDir()
	want, found, err := readBack(t, dir, whole)
	require.NoError(t, err)
	require.Equal(t, rows, found)
	for at := range whole {
		_, _, err := readBack(t, dir, whole[:at])
		require.Error(t, err, "cut at %d", at)
		if at > 1 {
			require.ErrorIs(t, err, errDamaged, "cut at %d", at)
		}

		// Some bytes of an archive, such as a file's time, mean nothing to a restore.
		flipped := slices.Clone(whole)
		flipped[at] ^= 1 << (at % 8)
		if manifest, found, err := readBack(t, dir, flipped); err == nil {
			require.Equal(t, want, manifest, "flipped at %d", at)
			require.Equal(t, rows, found, "flipped at %d", at)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	altered := func(alter func(*Writer)) []byte {
		return written(t, func(w *Writer) error {
			defer alter(w)
			return sample(w)
		})
	}
	for named, data := range map[string][]byte{
		"is not a Stale backup":             []byte("-- PostgreSQL database dump\n"),
		"has format 2":                      altered(func(w *Writer) { w.Format++ }),
		"has 2 rows, and should have 3":     altered(func(w *Writer) { w.Tables[0].Rows++ }),
		"tables/lost.tsv: file does not ex": altered(func(w *Writer) { w.Tables = append(w.Tables, Table{Name: "lost"}) }),
	} {
		_, _, err := readBack(t, t.TempDir(), data)
		require.ErrorContains(t, err, named)
	}
	_, err := Open(t.TempDir())
	require.ErrorContains(t, err, "not a regular file")
}

func TestOnlyAWholeBackupReplacesOnlyABackup(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "nightly")
	for range 2 {
		_, err := WriteFile(path, sample)
		require.NoError(t, err)
	}
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode())

	lost := errors.New("connection lost")
	_, err = WriteFile(path, func(w *Writer) error { return errors.Join(sample(w), lost) })
	require.ErrorIs(t, err, lost)
	earlier, err := Open(path)
	require.NoError(t, err)
	require.NoError(t, earlier.Close())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 1)

	require.NoError(t, os.WriteFile(path, []byte("a thesis"), 0o600))
	_, err = WriteFile(path, sample)
	require.ErrorContains(t, err, "choose another name")
}
