package ledger

import (
	"context"

	"stale/memory/graph"
)

// Archive holds a workspace's records from the first up to a position, on disk. The graph starts from some such
// position, its Base, and holds the rest. A read of records that the archive lacks fails with ErrGraphDamaged.
type Archive interface {
	// WorkspacesLargerThan returns the ids of those that have more than so many records.
	WorkspacesLargerThan(ctx context.Context, records int) ([]string, error)
	// ArchivePosition has no Generation and no Base.
	ArchivePosition(ctx context.Context, workspace string) (Position, error)
	// ExtendArchive adds a patch whose texts were read when the ledger was at a revision. It fails with ErrGraphMoved
	// if any have been erased since, or if the archive is not where the patch starts.
	ExtendArchive(ctx context.Context, workspace string, patch Patch, readAt int64) error
	// EraseFromArchive must be called in the erasure's own transaction.
	EraseFromArchive(ctx context.Context, workspace string, erasure Erasure) error
	DropArchive(ctx context.Context, workspace string) error

	ArchivedRecords(ctx context.Context, workspace string, after, through graph.Counts) (graph.Records, error)
	ArchivedTexts(ctx context.Context, workspace string, keys Keys) (Texts, error)
	ArchivedTerms(ctx context.Context, workspace string, after, through graph.Seq) ([][]string, error)
	// ArchivedHolders returns, for the term of each identifier, up to limit of the oldest versions that hold it and as
	// many of the newest, in no order.
	ArchivedHolders(
		ctx context.Context,
		workspace string,
		through graph.Seq,
		terms []string,
		limit int,
	) ([][]graph.Seq, error)
	// ArchivedOverflowHolders returns up to limit of the newest versions in which a term overflows.
	ArchivedOverflowHolders(
		ctx context.Context, workspace string, through graph.Seq, term string, limit int,
	) ([]graph.Seq, error)
	// CheckArchivedTerms returns ErrGraphDamaged unless the versions after one have just these terms.
	CheckArchivedTerms(ctx context.Context, workspace string, after graph.Seq, terms [][]string) error
	ArchivedThingsNamed(
		ctx context.Context,
		workspace string,
		through graph.ThingSeq,
		text string,
	) ([]graph.ThingSeq, error)
}
