package recall

import (
	"context"

	"stale/memory"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// StatusNotices is how many notices go with a recall. The rest follow in the list of its notices.
const StatusNotices = 10_000

// Status is a page of a recall's units, with its notices.
type Status struct {
	*Report

	Notices      []NoticeLine `json:"notices"`
	NoticesTotal int          `json:"notices_total"`
	// NoticesNextCursor is for the list of notices, and empty if all are here.
	NoticesNextCursor string `json:"notices_next_cursor"`
}

func (s *Service) Status(ctx context.Context, caller memory.Caller, in Query) (*Status, error) {
	return ReadWithNotices(ctx, s, caller, in, in.ID, func(r View) (*Status, error) {
		notices := r.listedNotices()
		report, err := r.report(in)
		notices, listing := paging.Cut(paging.Window{Limit: StatusNotices}, notices, byRecipient)
		return &Status{report, lists.MapWith(r.View, notices, noticeLine), listing.Total, listing.NextCursor}, err
	})
}

type PackList struct {
	Packs policy.Packs `json:"packs"`
}

func (s *Service) ListPacks(_ context.Context, caller memory.Caller, _ struct{}) (*PackList, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	return &PackList{s.Packs()}, nil
}
