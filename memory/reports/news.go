package reports

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/oddity"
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
	queue, err := s.oddity.Waiting(ctx, caller)
	if err != nil {
		return nil, err
	}
	var opened []string
	var anyOpen bool
	var notes recall.Notes
	result, err := engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) (*News, error) {
		// A server whose clock is behind must not bring an expired approval back, to expire again.
		if v.Now.Before(since.At) {
			v.Now = since.At
		}
		notes = recall.NotesSince(v, since.Revision)
		news := v.Rules().NewsSince(since.Revision, since.At.UnixMicro())
		opened = lists.Map(news.Waiting, func(m graph.Mark) string { return m.Item })
		anyOpen = v.Waiting() > 0
		return newsOf(v, news, queue), nil
	})
	if err != nil {
		return nil, err
	}
	if anyOpen {
		at := slices.IndexFunc(result.Sections, func(n memory.NewsSection) bool { return n.Topic == memory.TopicWaiting })
		result.Sections[at], err = s.newlyQueued(ctx, caller, opened, since.Revision, result.Through.Revision)
		if err != nil {
			return nil, err
		}
	}
	recalls, err := s.recalls.RecallHeadlines(ctx, caller, notes)
	result.Sections = slices.DeleteFunc(
		append(recalls, result.Sections...), func(section memory.NewsSection) bool { return section.Total == 0 },
	)
	return result, err
}

// newlyQueued lists the review items that have joined the queue. Only Postgres knows which of them are quiet.
func (s *Service) newlyQueued(
	ctx context.Context, caller memory.Caller, opened []string, since, through int64,
) (memory.NewsSection, error) {
	items, err := s.store.NewlyQueuedItems(ctx, caller.WorkspaceID, opened, since, through)
	if err != nil {
		return memory.NewsSection{}, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (memory.NewsSection, error) {
		show := func(item memory.ItemRecord) *memory.NewsItem {
			shown := &memory.NewsItem{
				ID:   item.ID,
				URL:  v.PageURL("/review/" + item.ID),
				Text: cmp.Or(item.Text.Content, item.Text.Note),
				Why:  string(item.Kind) + ": " + strings.Join(lists.Strings(item.Reasons...), ", "),
			}
			if item.Text.Content == "" && item.Fact != 0 {
				v.WithNodeText(item.Fact, func(text memory.NodeText) { shown.Text = cmp.Or(text.Content, shown.Text) })
			}
			return shown
		}
		return memory.NewNewsSection(memory.TopicWaiting, v.PageURL("/review"), items, show), nil
	})
}

func newsOf(v *engine.View, news graph.News, queue oddity.Queue) *News {
	// Only the first few are listed, and an odd one must be among them.
	slices.SortStableFunc(news.Blocked, func(a, b graph.Seq) int { return cmp.Compare(queue.Rank(a), queue.Rank(b)) })
	pages := v.PageURL("")
	newsItem := func(page, id string, about graph.Seq, why string) *memory.NewsItem {
		n := &memory.NewsItem{ID: id, Why: why, Finding: queue[about].Sharpest, URL: pages + page + id}
		if about != 0 {
			v.WithNodeText(about, func(text memory.NodeText) { n.Text = oddity.Wording(text) })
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
		{Topic: memory.TopicWaiting},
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
