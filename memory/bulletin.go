package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Topic is a kind of news.
type Topic string

const (
	TopicBlocked   Topic = "action.blocked"
	TopicWithdrawn Topic = "approval.withdrawn"
	TopicFollowUp  Topic = "follow_up.opened"
	TopicWaiting   Topic = "review.waiting"
	TopicApproved  Topic = "approval.given"

	TopicRecall        Topic = "recall.started"
	TopicRecallWaiting Topic = "recall.waiting"
	// TopicNotice is no news for the team: a webhook that takes it is handed each approved notice, to pass on to its recipient.
	TopicNotice Topic = "recall.notice"
)

// Topics lists every topic of news, the most pressing first.
var Topics = []Topic{TopicRecall, TopicRecallWaiting, TopicBlocked, TopicWithdrawn, TopicFollowUp, TopicWaiting, TopicApproved}

func (Topic) Values() []string { return append(stringsOf(Topics...), string(TopicNotice)) }

// BulletinRows is how many notices of a topic a bulletin spells out. All are counted.
const BulletinRows = 10

// Bookmark is how far the news has been told. It has a time because approvals expire.
type Bookmark struct {
	Revision int64
	At       time.Time
}

// Notice is one review item, action or recall. Its Text may be a stranger's.
type Notice struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Why is in Stale's own words.
	Why string `json:"why,omitzero"`
	URL string `json:"url"`
}

type Headline struct {
	Topic   Topic     `json:"topic"`
	Total   int       `json:"total"`
	Notices []*Notice `json:"items"`
	// URL is the page that lists them all.
	URL string `json:"url"`
}

type Bulletin struct {
	// Headlines is in the order of Topics, and leaves out those with no news.
	Headlines []Headline
	Through   Bookmark
	// NextExpiry is when there may be news though the ledger has not moved, or zero.
	NextExpiry time.Time
}

// Bulletin tells what has come to concern a person since a bookmark, whichever change caused it.
func (s *Service) Bulletin(ctx context.Context, caller Caller, since Bookmark) (*Bulletin, error) {
	var items map[string]*Notice
	var notes recallNotes
	bulletin, err := query(ctx, s, caller, nil, func(r *reading) (*Bulletin, error) {
		// A server whose clock is behind must not bring an expired approval back, to expire again.
		if r.moment.Before(since.At) {
			r.moment = since.At
		}
		items, notes = map[string]*Notice{}, r.recallNotesSince(since.Revision)
		return r.bulletin(r.firewall().NewsSince(since.Revision, since.At.UnixMicro()), items), nil
	})
	if err != nil {
		return nil, err
	}
	recalls, err := s.recallHeadlines(ctx, caller, notes)
	bulletin.Headlines = slices.DeleteFunc(append(recalls, bulletin.Headlines...), func(h Headline) bool { return h.Total == 0 })
	if err != nil || len(items) == 0 {
		return bulletin, err
	}
	records, err := s.ledger.ItemsByID(ctx, caller.WorkspaceID, slices.Collect(maps.Keys(items)))
	for _, item := range records {
		notice := items[item.ID]
		notice.Text = cmp.Or(item.Text.Content, notice.Text, item.Text.Note)
		notice.Why = string(item.Kind) + ": " + strings.Join(stringsOf(item.Reasons...), ", ")
	}
	return bulletin, err
}

func (r *reading) bulletin(news graph.News, items map[string]*Notice) *Bulletin {
	pages := fmt.Sprintf("%s/w/%s", r.service.options.BaseURL, r.caller.Slug)
	notice := func(page, id string, about graph.Seq, why string) *Notice {
		n := &Notice{ID: id, Why: why, URL: pages + page + id}
		if about != 0 {
			r.withNodeText(about, func(text NodeText) { n.Text = text.Content })
		}
		return n
	}
	action := func(s graph.Seq, why string) *Notice { return notice("/actions/", r.ID(s), s, why) }
	headlines := []Headline{
		headline(TopicBlocked, pages+"/actions", news.Blocked, func(s graph.Seq) *Notice {
			return action(s, strings.Join(stringsOf(r.firewall().Reasons(s)...), ", "))
		}),
		headline(TopicWithdrawn, pages+"/actions?state=withdrawn", news.Withdrawn, func(s graph.Seq) *Notice {
			return action(s, string(r.firewall().Approval(s).Withdrawal))
		}),
		headline(TopicFollowUp, pages+"/follow-ups", news.FollowUps, func(f graph.FollowUp) *Notice { return action(f.Action, string(f.Cause.Kind)) }),
		headline(TopicWaiting, pages+"/review", news.Waiting, func(m graph.Mark) *Notice {
			items[m.Item] = notice("/review/", m.Item, m.Version, "")
			return items[m.Item]
		}),
		headline(TopicApproved, pages+"/actions?state=approved", news.Approved, func(m graph.Mark) *Notice { return action(m.Version, "") }),
	}
	bulletin := &Bulletin{Headlines: headlines, Through: Bookmark{r.Revision(), r.moment}}
	if news.NextExpiry != 0 {
		bulletin.NextExpiry = timeOf(news.NextExpiry)
	}
	return bulletin
}

func headline[T any](topic Topic, url string, all []T, notice func(T) *Notice) Headline {
	return Headline{Topic: topic, Total: len(all), Notices: lists.Map(all[:min(len(all), BulletinRows)], notice), URL: url}
}
