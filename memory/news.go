package memory

import "stale/memory/lists"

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
	// TopicNotice is not news for the team. A webhook that subscribes to it receives each approved recall notice, to
	// pass on to the recipient.
	TopicNotice Topic = "recall.notice"
)

// Topics lists every topic of news, the most pressing first.
var Topics = []Topic{
	TopicRecall,
	TopicRecallWaiting,
	TopicBlocked,
	TopicWithdrawn,
	TopicFollowUp,
	TopicWaiting,
	TopicApproved,
}

func (Topic) Values() []string { return append(lists.Strings(Topics...), string(TopicNotice)) }

// NewsRows is how many items a section of news lists. All are counted.
const NewsRows = 10

// NewsItem is one review item, action or recall. Its Text may be a stranger's.
type NewsItem struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Why is in Stale's own words.
	Why string `json:"why,omitzero"`
	// Finding is the oddest thing about an action that waits. It quotes no outsider.
	Finding string `json:"finding,omitzero"`
	URL     string `json:"url"`
}

type NewsSection struct {
	Topic Topic       `json:"topic"`
	Total int         `json:"total"`
	Items []*NewsItem `json:"items"`
	// URL is the page that lists them all.
	URL string `json:"url"`
}

func NewNewsSection[T any](topic Topic, url string, all []T, show func(T) *NewsItem) NewsSection {
	return NewsSection{Topic: topic, Total: len(all), Items: lists.Map(lists.First(all, NewsRows), show), URL: url}
}
