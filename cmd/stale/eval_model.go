package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"stale/memory/ingest/claims"
	"stale/memory/ingest/model"
)

// forgivingReader scores a language model's bad reply as a miss, so that one of them does not end a long run.
type forgivingReader struct {
	client *model.Client
	notes  io.Writer
}

func (r forgivingReader) Extract(ctx context.Context, message claims.Message) ([]claims.Claim, error) {
	found, err := r.client.Extract(ctx, message)
	if r.forgives(message.Text, err) {
		return nil, nil
	}
	return found, err
}

func (r forgivingReader) Reconcile(ctx context.Context, claim claims.Claim, facts []claims.Fact) (claims.Match, error) {
	match, err := r.client.Reconcile(ctx, claim, facts)
	if r.forgives(claim.Content, err) {
		return claims.Match{Relation: claims.Add}, nil
	}
	return match, err
}

func (r forgivingReader) forgives(text string, err error) bool {
	failure, fromModel := errors.AsType[*model.Error](err)
	if !fromModel || !failure.BadReply {
		return false
	}
	fmt.Fprintf(r.notes, "Counted as a miss: %.60q. %s\n", text, failure.Message)
	return true
}
