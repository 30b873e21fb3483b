package importer

import (
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/lists"
)

const (
	// uploadLifetime is how long files wait for their import to be confirmed.
	uploadLifetime = 24 * time.Hour
	// uploadsKept is how many uploads of one person wait at once, in one workspace.
	uploadsKept = 3
	maxFileName = 200
)

// UploadedFile is one file of an import, as it was sent.
type UploadedFile struct {
	File memory.ImportFile
	Name string
	Data []byte
}

// Upload is files that wait for one person to confirm their import. It never changes, so what they confirm is what they saw.
type Upload struct {
	Workspace, Owner, ID string
}

// CheckUpload refuses a file in an unknown field, and two in one of ImportFiles.
func CheckUpload(files []UploadedFile) error {
	names := "file, " + strings.Join(lists.Strings(memory.ImportFiles...), ", ")
	if len(files) == 0 {
		return memory.Errorf(memory.Invalid, "There is no file to import. Send at least one of: %s.", names)
	}
	for i, file := range files {
		if file.File == memory.AnyFile {
			continue
		}
		if !slices.Contains(memory.ImportFiles, file.File) {
			return memory.Errorf(memory.Invalid, "An import has no file called %.80q. The files are: %s.", file.File, names)
		}
		if slices.ContainsFunc(files[:i], func(earlier UploadedFile) bool { return earlier.File == file.File }) {
			return memory.FieldErrorf(
				memory.Invalid, string(file.File),
				"There are two files of %s. Send any number of them as file.", file.File,
			)
		}
	}
	return nil
}

func uploadOf(caller memory.Caller, id string) Upload {
	return Upload{caller.WorkspaceID, caller.Source, memory.Storable(id, maxFileName)}
}

// KeepUpload returns the id of a new upload.
func (s *Service) KeepUpload(ctx context.Context, caller memory.Caller, files []UploadedFile) (string, error) {
	if err := MayImport(caller); err != nil {
		return "", err
	}
	if err := CheckUpload(files); err != nil {
		return "", err
	}
	upload := uploadOf(caller, memory.NewID("upload"))
	return upload.ID, s.store.SaveUpload(ctx, upload, lists.Map(files, func(file UploadedFile) UploadedFile {
		file.Name = memory.Storable(file.Name, maxFileName)
		return file
	}), s.engine.Now().Add(uploadLifetime), uploadsKept)
}

// Uploaded returns the files of one of the caller's own uploads.
func (s *Service) Uploaded(ctx context.Context, caller memory.Caller, id string) ([]UploadedFile, error) {
	if err := MayImport(caller); err != nil {
		return nil, err
	}
	files, err := s.store.UploadedFiles(ctx, uploadOf(caller, id), s.engine.Now())
	if err == nil && len(files) == 0 {
		return nil, memory.Errorf(
			memory.NotFound,
			"Those files are no longer kept: they were imported, discarded, left for over a day, or dropped by an erasure. Choose them again if you still need to.",
		)
	}
	return files, err
}

func (s *Service) DiscardUpload(ctx context.Context, caller memory.Caller, id string) error {
	if err := MayImport(caller); err != nil {
		return err
	}
	return s.store.DeleteUpload(ctx, uploadOf(caller, id))
}

// Replace returns the earlier files with the later ones added. A later file takes the place of one with its name, or
// of one of the same fixed kind.
func Replace(earlier, later []UploadedFile) []UploadedFile {
	files := slices.Clone(earlier)
	for _, file := range later {
		at := slices.IndexFunc(earlier, func(old UploadedFile) bool {
			return old.Name == file.Name || old.File == file.File && file.File != memory.AnyFile
		})
		if at >= 0 {
			files[at] = file
		} else {
			files = append(files, file)
		}
	}
	return files
}
