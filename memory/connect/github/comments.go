package github

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory/connect"
)

// commentsOf returns the ids of the comments seen under a topic, and the key of the note that holds them.
func (r reader) commentsOf(
	ctx context.Context, batch *connect.Batch, number int64,
) (ids []string, key string, err error) {
	key = "comments " + r.id(topic, number)
	noted, err := r.session.ReadNote(ctx, key)
	return strings.Fields(cmp.Or(batch.Notes[key], noted)), key, err
}

func (r reader) noteComment(ctx context.Context, batch *connect.Batch, number int64, id string) error {
	ids, key, err := r.commentsOf(ctx, batch, number)
	if err == nil && !slices.Contains(ids, id) {
		batch.SetNote(key, strings.Join(append(ids, id), " "))
	}
	return err
}

// deleteComments follows a deleted topic, whose comments go with it and have no events of their own.
func (r reader) deleteComments(ctx context.Context, batch *connect.Batch, p *post, change edit) error {
	ids, key, err := r.commentsOf(ctx, batch, p.Number)
	if err != nil {
		return err
	}
	gone, err := r.message(ctx, topic, p, change)
	if err != nil {
		return err
	}
	for _, id := range ids {
		gone.ID = id
		if err := batch.AddWithParts(ctx, r.session, gone, nil); err != nil {
			return err
		}
	}
	batch.SetNote(key, "")
	return nil
}
