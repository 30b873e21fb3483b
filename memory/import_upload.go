package memory

import (
	"context"
	"slices"
	"strings"
	"time"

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
	File ImportFile
	Name string
	Data []byte
}

// Upload is files that wait for one person to confirm their import. It never changes, so what they confirm is what they saw.
type Upload struct {
	Workspace, Owner, ID string
}

// UploadStore keeps uploads where every server finds them.
type UploadStore interface {
	// SaveUpload also drops all but the owner's newest uploads.
	SaveUpload(ctx context.Context, upload Upload, files []UploadedFile, expires time.Time, keep int) error
	// UploadedFiles returns none for an upload that is unknown or has expired.
	UploadedFiles(ctx context.Context, upload Upload, now time.Time) ([]UploadedFile, error)
	DeleteUpload(ctx context.Context, upload Upload) error
}

// CheckUpload refuses files that are not one each of some of ImportFiles.
func CheckUpload(files []UploadedFile) error {
	names := strings.Join(stringsOf(ImportFiles...), ", ")
	if len(files) == 0 {
		return Errorf(Invalid, "There is no file to import. Send at least one of: %s.", names)
	}
	for i, file := range files {
		if !slices.Contains(ImportFiles, file.File) {
			return Errorf(Invalid, "An import has no file called %.80q. The files are: %s.", file.File, names)
		}
		if slices.ContainsFunc(files[:i], func(earlier UploadedFile) bool { return earlier.File == file.File }) {
			return FieldErrorf(Invalid, string(file.File), "There are two files of %s. Join them, or import one after the other.", file.File)
		}
	}
	return nil
}

func uploadOf(caller Caller, id string) Upload {
	return Upload{caller.WorkspaceID, caller.Source, Storable(id, maxFileName)}
}

// KeepUpload returns the id of a new upload.
func (s *Service) KeepUpload(ctx context.Context, caller Caller, files []UploadedFile) (string, error) {
	if err := MayImport(caller); err != nil {
		return "", err
	}
	if err := CheckUpload(files); err != nil {
		return "", err
	}
	upload := uploadOf(caller, NewID("upload"))
	return upload.ID, s.ledger.SaveUpload(ctx, upload, lists.Map(files, func(file UploadedFile) UploadedFile {
		file.Name = Storable(file.Name, maxFileName)
		return file
	}), s.now().Add(uploadLifetime), uploadsKept)
}

// Uploaded returns the files of one of the caller's own uploads.
func (s *Service) Uploaded(ctx context.Context, caller Caller, id string) ([]UploadedFile, error) {
	if err := MayImport(caller); err != nil {
		return nil, err
	}
	files, err := s.ledger.UploadedFiles(ctx, uploadOf(caller, id), s.now())
	if err == nil && len(files) == 0 {
		return nil, Errorf(NotFound, "Those files are no longer kept: they were imported, discarded, left for over a day, or dropped by an erasure. Choose them again if you still need to.")
	}
	return files, err
}

func (s *Service) DiscardUpload(ctx context.Context, caller Caller, id string) error {
	if err := MayImport(caller); err != nil {
		return err
	}
	return s.ledger.DeleteUpload(ctx, uploadOf(caller, id))
}
