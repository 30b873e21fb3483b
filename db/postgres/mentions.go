package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/omissions"
)

func (s *Store) Mentions(ctx context.Context, workspace string, keys []int64) ([]omissions.Mention, error) {
	rows, err := s.queries(ctx).Mentions(ctx, queries.MentionsParams{WorkspaceID: workspace, Keys: keys})
	return lists.Map(rows, func(row queries.MentionsRow) omissions.Mention {
		return omissions.Mention{
			Key: row.Key, ID: row.ID, Status: memory.ItemStatus(row.Status), Source: graph.SourceSeq(row.Source),
			SourceID: row.SourceID, Text: row.Text,
		}
	}), err
}

func (s *Store) IndexOldMentions(ctx context.Context) (bool, error) {
	q := s.queries(ctx)
	items, err := q.ItemsWithoutMentions(ctx)
	if err != nil {
		return false, err
	}
	for _, item := range items {
		keys := omissions.Keys(item.WorkspaceID, item.Text)
		saved := queries.SaveItemMentionsParams{WorkspaceID: item.WorkspaceID, ID: item.ID, Mentions: keys}
		if err := q.SaveItemMentions(ctx, saved); err != nil {
			return false, err
		}
	}
	messages, err := q.MessagesWithoutMentions(ctx)
	if err != nil {
		return false, err
	}
	for _, message := range messages {
		keys := omissions.Keys(message.WorkspaceID, message.Text)
		saved := queries.SaveMessageMentionsParams{WorkspaceID: message.WorkspaceID, ID: message.ID, Mentions: keys}
		if err := q.SaveMessageMentions(ctx, saved); err != nil {
			return false, err
		}
	}
	return len(items)+len(messages) > 0, nil
}
