package jira

import (
	"cmp"
	"context"
	"html"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"stale/memory/connect"
)

// An issue's summary and description are messages of their own, since each has its own last editor.
const (
	summary     = "summary"
	description = "description"
)

// reader turns one issue into messages.
type reader struct {
	site

	batch *connect.Batch
	issue issue
	// restricted says that the issue's words are not to be read. What was read before can still be deleted.
	restricted bool
	// comments holds who wrote each comment read so far, for when the comment or the issue is deleted.
	comments map[string]connect.Author
}

func (s site) read(ctx context.Context, batch *connect.Batch, of issue, add func(*reader) error) error {
	r := &reader{site: s, batch: batch, issue: of, comments: map[string]connect.Author{}}
	key := "comments " + of.ID
	r.restricted = of.Fields.Security != nil && s.Values[restrictedField] != "read"
	if err := s.ReadJSONNote(ctx, key, &r.comments); err != nil {
		return err
	}
	before := maps.Clone(r.comments)
	if err := add(r); err != nil || maps.Equal(before, r.comments) {
		return err
	}
	return batch.SetJSONNote(key, r.comments)
}

func (r *reader) message(id string) connect.Message {
	return connect.Message{
		ID:     id,
		Place:  r.place(r.issue.Fields.Project),
		URL:    r.link(r.issue.Fields.Project, r.issue.Key),
		SentAt: r.issue.Fields.Created.Time,
	}
}

func (r *reader) fieldMessage(field string) connect.Message {
	return r.message("issue " + r.issue.ID + " " + field)
}

func (r *reader) commentMessage(id string) connect.Message {
	message := r.message("comment " + id)
	if message.URL != "" {
		message.URL += "?focusedCommentId=" + url.QueryEscape(id)
	}
	return message
}

// addField takes the field's last edit, or nil if it stands as it was created.
func (r *reader) addField(ctx context.Context, field string, edit *change) error {
	message := r.fieldMessage(field)
	fields := r.issue.Fields
	contributors := []user{fields.Creator}
	// An agent may have raised it on a customer's behalf, in the customer's words.
	if fields.Reporter != nil {
		contributors = append(contributors, *fields.Reporter)
	}
	if edit != nil {
		contributors = slices.Insert(contributors, 0, edit.Author)
		message.EditedAt = edit.Created.Time
	}
	var err error
	message.Author, err = r.responsibleAuthor(ctx, contributors...)
	if err != nil {
		return err
	}
	text := "<p>" + html.EscapeString(fields.Summary)
	if field == description {
		text = toHTML(fields.Description)
	}
	version := "original"
	if edit != nil {
		version = "change " + edit.id()
	}
	return r.add(ctx, message, version, text)
}

// add reads one version of a text, given as HTML.
func (r *reader) add(ctx context.Context, message connect.Message, version, text string) error {
	if r.restricted {
		// An edit that may not be read counts as a deletion, so that no fact outlives a change to its words.
		heard, err := r.LastHeard(ctx, message.ID)
		if err != nil || !message.EditedAt.After(heard) {
			return err
		}
		return r.delete(ctx, message, message.Author, message.EditedAt)
	}
	// Events and the API word one text differently, so a version that came as an event's markup is not read again.
	key := "from an event " + message.ID
	if !r.hasCredentials() {
		r.batch.SetNote(key, version)
	} else if noted, err := r.ReadNote(ctx, key); err != nil || noted == version {
		return err
	}
	return r.batch.AddHTML(ctx, r.Session, message, text)
}

func (c change) touches(field string) bool {
	return slices.ContainsFunc(c.Items, func(changed item) bool { return strings.EqualFold(changed.Field, field) })
}

func (r *reader) addComment(ctx context.Context, c comment) error {
	message := r.commentMessage(c.ID)
	contributors := []user{c.Author}
	message.SentAt = c.Created.Time
	if c.Updated.After(c.Created.Time) {
		contributors = []user{c.UpdateAuthor, c.Author}
		message.EditedAt = c.Updated.Time
	}
	var err error
	message.Author, err = r.responsibleAuthor(ctx, contributors...)
	if err != nil {
		return err
	}
	if c.Visibility == nil || r.Values[restrictedField] == "read" {
		if !r.restricted {
			r.comments[c.ID] = message.Author
		}
		return r.add(ctx, message, strconv.FormatInt(c.Updated.UnixMilli(), 10), toHTML(c.Body))
	}
	// One that was restricted after it was read is taken back.
	if _, known := r.comments[c.ID]; known {
		return r.deleteComment(ctx, c.ID, message.Author, c.Updated.Time)
	}
	return nil
}

func (r *reader) deleteComment(ctx context.Context, id string, by connect.Author, at time.Time) error {
	delete(r.comments, id)
	return r.delete(ctx, r.commentMessage(id), by, at)
}

func (r *reader) delete(ctx context.Context, message connect.Message, by connect.Author, at time.Time) error {
	if r.restricted {
		// The deletion of what was never read would only tell the workspace that the issue exists.
		heard, err := r.LastHeard(ctx, message.ID)
		if err != nil || heard.IsZero() {
			return err
		}
	}
	message.Author = by
	message.EditedAt = at
	message.Deleted = true
	return r.batch.AddWithParts(ctx, r.Session, message, nil)
}

// deleteIssue takes its comments too, for which Jira sends no events.
func (r *reader) deleteIssue(ctx context.Context, who user, at time.Time) error {
	by, err := r.author(ctx, who)
	for _, field := range []string{summary, description} {
		err = cmp.Or(err, r.delete(ctx, r.fieldMessage(field), by, at))
	}
	for _, id := range slices.Sorted(maps.Keys(r.comments)) {
		err = cmp.Or(err, r.deleteComment(ctx, id, by, at))
	}
	return err
}
