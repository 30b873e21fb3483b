package falkor

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"stale/memory/ledger"
)

// Spare has the graph's key in braces, so that a cluster keeps both on one shard.
func (*Store) Spare(workspace string) string { return "spare:{" + GraphName(workspace) + "}" }

func (s *Store) PromoteSpare(ctx context.Context, workspace string) error {
	_, err := s.do(ctx, "RENAME", GraphName(s.Spare(workspace)), GraphName(workspace))
	if redis.HasErrorPrefix(err, "no such key") {
		return ledger.ErrGraphMoved
	}
	if err != nil {
		return fmt.Errorf("put a rebuilt graph in its place: %w", err)
	}
	return nil
}
