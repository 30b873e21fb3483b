package notify

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/reports"
)

const maxExcerpt = 160

// event is the body of a Standard Webhook.
type event[Data any] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

type newsData struct {
	Workspace string               `json:"workspace"`
	Revision  int64                `json:"revision,omitzero"`
	News      []memory.NewsSection `json:"news"`
}

type slackPost struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// compose turns news into a message. News with no sections gives a test message.
func (s *Service) compose(kind Kind, workspace string, news *reports.News) (batch Batch, err error) {
	for _, section := range news.Sections {
		for _, item := range section.Items {
			item.Text = excerpt(item.Text)
			item.Finding = excerpt(item.Finding)
		}
	}
	batch.ID = "msg_" + rand.Text()
	if kind == Person {
		batch.Body, err = json.Marshal(
			newsMail(workspace, s.access.PageURL(workspace, "/settings/notifications"), news.Sections),
		)
		return batch, err
	}
	if kind == Slack {
		batch.Body, err = json.Marshal(slackPost{Text: slackText(workspace, news.Sections)})
		return batch, err
	}
	body := event[newsData]{
		Type:      "stale.news",
		Timestamp: news.Through.At.UTC(),
		Data:      newsData{Workspace: workspace, Revision: news.Through.Revision, News: news.Sections},
	}
	if len(news.Sections) == 0 {
		body.Type = "stale.test"
	}
	batch.Body, err = json.Marshal(body)
	return batch, err
}

// excerpt is one line with nothing invisible in it, so that it cannot pose as a line of Stale's or reorder its neighbours.
func excerpt(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Cc) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
	letters := []rune(strings.Join(strings.Fields(visible), " "))
	if len(letters) > maxExcerpt {
		return string(letters[:maxExcerpt-1]) + "…"
	}
	return string(letters)
}

// headings holds each topic's words after a count of one, and of more.
var headings = map[memory.Topic][2]string{
	memory.TopicBlocked:   {"action is blocked", "actions are blocked"},
	memory.TopicWithdrawn: {"approval is withdrawn", "approvals are withdrawn"},
	memory.TopicFollowUp:  {"action that ran needs a follow-up", "actions that ran need a follow-up"},
	memory.TopicWaiting:   {"change waits for review", "changes wait for review"},
	memory.TopicApproved:  {"action was approved", "actions were approved"},

	memory.TopicRecall:        {"recall has started", "recalls have started"},
	memory.TopicRecallWaiting: {"recall waits for a person", "recalls wait for a person"},
}

func heading(section memory.NewsSection) string {
	return humanize.Comma(int64(section.Total)) + " " + headings[section.Topic][min(section.Total-1, 1)]
}

// slackRows keeps a message under the length at which Slack splits it.
const slackRows = 3

func slackText(workspace string, sections []memory.NewsSection) string {
	if len(sections) == 0 {
		return "This is a test. Stale will post here about " + workspace + "."
	}
	var lines []string
	for _, section := range sections {
		lines = append(lines, fmt.Sprintf("*<%s|%s>* in %s", section.URL, heading(section), workspace))
		for _, item := range section.Items[:min(len(section.Items), slackRows)] {
			line := fmt.Sprintf("• <%s|Open>", item.URL)
			if item.Why != "" {
				line += " (" + item.Why + ")"
			}
			if item.Text != "" {
				line += " “" + escapeForSlack(item.Text) + "”"
			}
			if item.Finding != "" {
				line += " " + escapeForSlack(item.Finding)
			}
			lines = append(lines, line)
		}
		if section.Total > slackRows {
			lines = append(lines, "• and "+humanize.Comma(int64(section.Total-slackRows))+" more")
		}
	}
	return strings.Join(lines, "\n")
}

var (
	slackMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "[@]", "`", "'")
	scheme      = regexp.MustCompile(`(\pL):(\S)`)
	domainDot   = regexp.MustCompile(`([.。．｡])(\pL)`)
)

// escapeForSlack keeps text from pinging or linking. Slack makes links of bare addresses too, so escaping its brackets is not enough.
func escapeForSlack(text string) string {
	text = strings.ReplaceAll(scheme.ReplaceAllString(text, "$1[:]$2"), "://", "[:]//")
	return slackMarkup.Replace(domainDot.ReplaceAllString(text, "[$1]$2"))
}
