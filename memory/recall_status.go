package memory

import (
	"context"

	"stale/memory/lists"
	"stale/memory/recall"
)

// StatusNotices is how many notices go with a recall. The rest follow in the list of its notices.
const StatusNotices = 10_000

// RecallStatus is a page of a recall's units, with its notices.
type RecallStatus struct {
	*RecallReport

	Notices      []NoticeLine `json:"notices"`
	NoticesTotal int          `json:"notices_total"`
	// NoticesNextCursor is for the list of notices, and empty if all are here.
	NoticesNextCursor string `json:"notices_next_cursor"`
}

func (s *Service) RecallStatus(ctx context.Context, caller Caller, in RecallQuery) (*RecallStatus, error) {
	return readNotices(ctx, s, caller, in, in.ID, func(r recallReading, notices []*notice) (*RecallStatus, error) {
		report, err := r.report(in)
		notices, listing := pageOf(window{limit: StatusNotices}, notices, byRecipient)
		return &RecallStatus{report, lists.Map(notices, r.noticeLine), listing.Total, listing.NextCursor}, err
	})
}

type PackList struct {
	Packs recall.Packs `json:"packs"`
}

func (s *Service) ListPacks(_ context.Context, caller Caller, _ struct{}) (*PackList, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return nil, err
	}
	return &PackList{s.Packs()}, nil
}
