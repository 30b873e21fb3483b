package reports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall"
)

// Bookmark says how far the news has been read. It has a time as well as a revision, because approvals expire
// without a ledger entry.
type Bookmark struct {
	Revision int64
	At       time.Time
}

type News struct {
	// Sections is in the order of Topics, and leaves out those with no news.
	Sections []memory.NewsSection
	Through  Bookmark
	// NextExpiry is when there may be news though the ledger has not moved, or zero.
	NextExpiry time.Time
}

// News tells what has come to concern a person since a bookmark, whichever change caused it.
func (s *Service) News(ctx context.Context, caller memory.Caller, since Bookmark) (*News, error) {
	var items map[string]*memory.NewsItem
	var notes recall.RecallNotes
	result, err := engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) (*News, error) {
		// A server whose clock is behind must not bring an expired approval back, to expire again.
		if v.Now.Before(since.At) {
			v.Now = since.At
		}
		items = map[string]*memory.NewsItem{}
		notes = recall.RecallNotesSince(v, since.Revision)
		return newsOf(v, v.Rules().NewsSince(since.Revision, since.At.UnixMicro()), items), nil
	})
	if err != nil {
		return nil, err
	}
	recalls, err := s.recalls.RecallHeadlines(ctx, caller, notes)
	result.Sections = slices.DeleteFunc(
		append(recalls, result.Sections...), func(section memory.NewsSection) bool { return section.Total == 0 },
	)
	if err != nil || len(items) == 0 {
		return result, err
	}
	records, err := s.store.ItemsByID(ctx, caller.WorkspaceID, slices.Collect(maps.Keys(items)))
	for _, item := range records {
		shown := items[item.ID]
		shown.Text = cmp.Or(item.Text.Content, shown.Text, item.Text.Note)
		shown.Why = string(item.Kind) + ": " + strings.Join(lists.Strings(item.Reasons...), ", ")
	}
	return result, err
}

func newsOf(v *engine.View, news graph.News, items map[string]*memory.NewsItem) *News {
	pages := v.PageURL("")
	newsItem := func(page, id string, about graph.Seq, why string) *memory.NewsItem {
		n := &memory.NewsItem{ID: id, Why: why, URL: pages + page + id}
		if about != 0 {
			v.WithNodeText(about, func(text memory.NodeText) { n.Text = text.Content })
		}
		return n
	}
	action := func(s graph.Seq, why string) *memory.NewsItem { return newsItem("/actions/", v.ID(s), s, why) }
	sections := []memory.NewsSection{
		memory.NewNewsSection(memory.TopicBlocked, pages+"/actions", news.Blocked, func(s graph.Seq) *memory.NewsItem {
			return action(s, strings.Join(lists.Strings(v.Rules().Reasons(s)...), ", "))
		}),
		memory.NewNewsSection(
			memory.TopicWithdrawn, pages+"/actions?state=withdrawn", news.Withdrawn,
			func(s graph.Seq) *memory.NewsItem {
				return action(s, string(v.Rules().Approval(s).Withdrawal))
			},
		),
		memory.NewNewsSection(
			memory.TopicFollowUp, pages+"/follow-ups", news.FollowUps,
			func(f graph.FollowUp) *memory.NewsItem { return action(f.Action, string(f.Cause.Kind)) },
		),
		memory.NewNewsSection(memory.TopicWaiting, pages+"/review", news.Waiting, func(m graph.Mark) *memory.NewsItem {
			items[m.Item] = newsItem("/review/", m.Item, m.Version, "")
			return items[m.Item]
		}),
		memory.NewNewsSection(
			memory.TopicApproved, pages+"/actions?state=approved", news.Approved,
			func(m graph.Mark) *memory.NewsItem { return action(m.Version, "") },
		),
	}
	result := &News{Sections: sections, Through: Bookmark{v.Revision(), v.Now}}
	if news.NextExpiry != 0 {
		result.NextExpiry = memory.TimeOf(news.NextExpiry)
	}
	return result
}
