package postgres

import (
	"context"
	"fmt"
	"strings"
	"time"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/importer"
	"stale/memory/lists"
)

func (s *Store) SaveUpload(
	ctx context.Context, upload importer.Upload, files []importer.UploadedFile, expires time.Time, keep int,
) error {
	params := queries.SaveUploadParams{
		WorkspaceID: upload.Workspace,
		Owner:       upload.Owner,
		ID:          upload.ID,
		ExpiresAt:   expires,
		OthersKept:  int32(keep - 1),
	}
	for i, file := range files {
		// The number keeps the files in order, and lets several come in one field.
		params.Files = append(params.Files, fmt.Sprintf("%03d:%s", i, file.File))
		params.Names = append(params.Names, file.Name)
		params.Contents = append(params.Contents, file.Data)
	}
	return s.queries(ctx).SaveUpload(ctx, params)
}

func (s *Store) UploadedFiles(
	ctx context.Context, upload importer.Upload, now time.Time,
) ([]importer.UploadedFile, error) {
	q := s.queries(ctx)
	rows, err := q.UploadedFiles(
		ctx, queries.UploadedFilesParams{WorkspaceID: upload.Workspace, Owner: upload.Owner, ID: upload.ID, Now: now},
	)
	return lists.Map(rows, func(row queries.UploadedFilesRow) importer.UploadedFile {
		field := row.File[strings.Index(row.File, ":")+1:]
		return importer.UploadedFile{File: memory.ImportFile(field), Name: row.Name, Data: row.Data}
	}), err
}

func (s *Store) DeleteUpload(ctx context.Context, upload importer.Upload) error {
	q := s.queries(ctx)
	return q.DeleteUpload(
		ctx, queries.DeleteUploadParams{WorkspaceID: upload.Workspace, Owner: upload.Owner, ID: upload.ID},
	)
}
