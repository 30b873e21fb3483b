package slack

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// stamp is a message's id within its channel, and its time. As a number it would lose digits.
type stamp string

func stampOf(moment time.Time) stamp {
	return stamp(fmt.Sprintf("%d.%06d", moment.Unix(), moment.Nanosecond()/1000))
}

// time is zero for a malformed stamp.
func (s stamp) time() time.Time {
	whole, fraction, _ := strings.Cut(string(s), ".")
	seconds, wholeErr := strconv.ParseUint(whole, 10, 36)
	micros, fractionErr := strconv.ParseUint((fraction + "000000")[:6], 10, 32)
	if wholeErr != nil || fractionErr != nil || seconds == 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds), int64(micros)*1000).UTC()
}

type message struct {
	Subtype    string `json:"subtype"`
	TS         stamp  `json:"ts"`
	Thread     stamp  `json:"thread_ts"`
	ReplyCount int    `json:"reply_count"`

	User       string `json:"user"`
	Profile    user   `json:"user_profile"`
	BotID      string `json:"bot_id"`
	Username   string `json:"username"`
	BotProfile struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
	Edited struct {
		User string `json:"user"`
		TS   stamp  `json:"ts"`
	} `json:"edited"`

	Text        string       `json:"text"`
	Blocks      []block      `json:"blocks"`
	Attachments []attachment `json:"attachments"`
	Files       []file       `json:"files"`
	// File and Comment are how older exports hold them.
	File    *file `json:"file"`
	Comment struct {
		User string `json:"user"`
		Text string `json:"comment"`
	} `json:"comment"`

	// These are of an edit or a deletion.
	Current   *message `json:"message"`
	Previous  *message `json:"previous_message"`
	DeletedTS stamp    `json:"deleted_ts"`
}

type file struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	User   string `json:"user"`
	Mode   string `json:"mode"`
	Size   int    `json:"size"`
	URL    string `json:"url_private"`
	Access string `json:"file_access"`
}

// contentSubtypes holds the subtypes that someone said. The rest are joins, topics and the like.
var contentSubtypes = []string{
	"",
	"bot_message",
	"me_message",
	"thread_broadcast",
	"reply_broadcast",
	"file_share",
	"file_comment",
}

func (m *message) fromBot() bool { return m.BotID != "" || m.Subtype == "bot_message" }

// addRaw skips a message that makes no sense, so that it does not stop the rest.
func (r *reader) addRaw(ctx context.Context, batch *connect.Batch, raw jsontext.Value) (*message, error) {
	m := &message{}
	if connect.Decode(raw, m) != nil || m.TS.time().IsZero() {
		batch.Skipped = append(batch.Skipped, "A message in "+r.place.Name+" is not in a form that Stale knows.")
		return &message{}, nil //nolint:nilerr // It is reported as skipped.
	}
	return m, r.add(ctx, batch, m)
}

func (r *reader) add(ctx context.Context, batch *connect.Batch, event *message) error {
	m := event
	editedAt := event.Edited.TS.time()
	deleted := false
	switch {
	case event.Subtype == "message_deleted":
		m = cmp.Or(event.Previous, &message{})
		editedAt = event.TS.time()
		deleted = true
		m.TS = event.DeletedTS
	case event.Subtype == "message_changed" && event.Current != nil && event.Current.Subtype == "tombstone":
		m = cmp.Or(event.Previous, &message{})
		editedAt = event.TS.time()
		deleted = true
		m.TS = event.Current.TS
	case event.Subtype == "message_changed" && event.Current != nil:
		m = event.Current
		editedAt = event.Current.Edited.TS.time()
		// A link's preview is a change too, and must not make old words look newly said.
		if event.Previous != nil && !m.saysTheSame(event.Previous) && event.TS.time().After(editedAt) {
			editedAt = event.TS.time()
		}
	case event.Subtype == "tombstone":
		// This is how history shows a thread's deleted first message: under Slackbot's name and with no time.
		m = &message{TS: event.TS}
		deleted = true
	}
	sentAt := m.TS.time()
	if sentAt.IsZero() || !slices.Contains(contentSubtypes, m.Subtype) {
		return nil
	}
	if deleted && !editedAt.After(sentAt) {
		// The deletion has no time of its own, and the message's time would put it before the edits.
		editedAt = time.Time{}
	} else if !editedAt.IsZero() && !editedAt.After(sentAt) {
		// An edit's time is cut to the second, which can put it before the message.
		editedAt = sentAt.Add(time.Microsecond)
	}
	author, err := r.author(ctx, m)
	if err != nil {
		return err
	}
	own, quoted, err := r.words(ctx, m)
	if err != nil {
		return err
	}
	files, err := r.files(ctx, m, author)
	if err != nil {
		return err
	}
	return batch.AddWithParts(ctx, r.session, connect.Message{
		ID: r.place.ID + "/" + string(m.TS), Place: r.place, Author: author, Text: own, URL: r.permalink(m),
		SentAt: sentAt, EditedAt: editedAt, Deleted: deleted,
	}, append(connect.Quotes(author, quoted), files...))
}

func (m *message) saysTheSame(other *message) bool {
	tables, _ := m.tables()
	otherTables, _ := other.tables()
	if !reflect.DeepEqual(tables, otherTables) {
		return false
	}
	return m.markup() == other.markup() && m.forwarded() == other.forwarded() &&
		slices.EqualFunc(m.files(), other.files(), func(a, b file) bool { return a.ID == b.ID })
}

func (r *reader) permalink(m *message) string {
	link := r.place.URL + "/p" + strings.ReplaceAll(string(m.TS), ".", "")
	if m.Thread != "" && m.Thread != m.TS {
		link += "?thread_ts=" + string(m.Thread) + "&cid=" + r.place.ID
	}
	return link
}

// files leaves out those that were deleted, and those that are only links to another service.
func (m *message) files() []file {
	all := slices.Clone(m.Files)
	if m.File != nil && m.Subtype == "file_share" {
		all = append(all, *m.File)
	}
	return slices.DeleteFunc(all, func(f file) bool { return f.Mode == "tombstone" || f.Mode == "external" })
}

func (r *reader) files(ctx context.Context, m *message, author connect.Author) ([]connect.Part, error) {
	var parts []connect.Part
	for _, stub := range m.files() {
		f, fetch, err := r.locate(ctx, stub)
		if err != nil || fetch == nil {
			return nil, err
		}
		part := connect.Part{
			Key:    f.ID,
			Author: author,
			File:   &connect.RemoteFile{Name: cmp.Or(f.Name, f.ID), Version: strconv.Itoa(f.Size), Fetch: fetch},
		}
		// A canvas or a forwarded mail holds others' words, whoever shares it.
		if f.User != m.User || f.Mode != "hosted" && f.Mode != "snippet" {
			part.Author = connect.PassedOn(author)
		}
		parts = append(parts, part)
	}
	return parts, nil
}
