package jira

import (
	"context"
	"net/url"
	"slices"
	"time"

	"stale/memory/connect"
)

type event struct {
	Type      string   `json:"webhookEvent"`
	Timestamp int64    `json:"timestamp"`
	User      user     `json:"user"`
	Issue     issue    `json:"issue"`
	Comment   *comment `json:"comment"`
	Changelog change   `json:"changelog"`
}

// Verify gives no key, so a repeat is recognised by its body. The delivery's id is not signed.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	return connect.Verification{}, connect.CheckSignature(
		session.Values[connect.SecretField], delivery.Header.Get("X-Hub-Signature"), "sha256=", delivery.Body,
	)
}

func (Connector) Read(
	ctx context.Context, session *connect.Session, delivery connect.Delivery,
) (batch connect.Batch, err error) {
	var e event
	if err := connect.Decode(delivery.Body, &e); err != nil {
		return batch, connect.Unreadable("The delivery is not an event of Jira's.")
	}
	s := site{session}
	at := delivery.ReceivedAt
	if e.Timestamp != 0 {
		at = time.UnixMilli(e.Timestamp)
	}
	if !session.Follows(s.place(e.Issue.Fields.Project).ID) {
		return batch, nil
	}
	if e.changesWords() && e.Issue.ID != "" && s.hasCredentials() {
		visible, err := s.refresh(ctx, &e)
		if err != nil {
			return batch, err
		}
		if !visible && e.Comment != nil {
			// A comment's event does not say whether its issue is restricted, so this one may be.
			skipped := "A comment on " + e.Issue.Key + " was left out, since the account cannot see that issue."
			batch.Skipped = []string{skipped}
			err = s.read(ctx, &batch, e.Issue, func(r *reader) error {
				r.restricted = true
				return r.addComment(ctx, *e.Comment)
			})
			return batch, err
		}
	}
	err = s.read(ctx, &batch, e.Issue, func(r *reader) error { return r.addEvent(ctx, e, at) })
	return batch, err
}

func (e event) changesWords() bool {
	if e.Comment != nil {
		return e.Type != "comment_deleted"
	}
	return len(e.fieldsWritten()) > 0
}

// fieldsWritten leaves out a text that an update did not touch, since the update names only its own editor.
func (e event) fieldsWritten() []string {
	return slices.DeleteFunc([]string{summary, description}, func(field string) bool {
		return e.Type != "jira:issue_created" && (e.Type != "jira:issue_updated" || !e.Changelog.touches(field))
	})
}

// refresh replaces the event's issue and comment with the API's, so that an event and a pull give the same words.
// An event holds wiki markup, where a mention is only an id. What the account cannot see stays as the event has it.
func (s site) refresh(ctx context.Context, e *event) (visible bool, err error) {
	path := "/issue/" + url.PathEscape(e.Issue.ID)
	var current issue
	err = s.get(ctx, path, url.Values{"fields": {issueFields}, "expand": {"changelog"}}, &current)
	if isGoneOrHidden(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	e.Issue = current
	if e.Comment == nil {
		return true, nil
	}
	var said comment
	err = s.get(ctx, path+"/comment/"+url.PathEscape(e.Comment.ID), nil, &said)
	if isGoneOrHidden(err) {
		return true, nil
	}
	e.Comment = &said
	return true, err
}

func (r *reader) addEvent(ctx context.Context, e event, at time.Time) error {
	switch {
	case e.Type == "jira:issue_deleted":
		return r.deleteIssue(ctx, e.User, at)
	case e.Comment != nil && e.Type == "comment_deleted":
		by, err := r.author(ctx, e.Comment.Author)
		if err != nil {
			return err
		}
		return r.deleteComment(ctx, e.Comment.ID, by, at)
	case e.Comment != nil:
		return r.addComment(ctx, *e.Comment)
	}
	// The API's text may have been edited again since the event, and its changelog may not list the event yet.
	history, err := r.history(ctx)
	if err != nil {
		return err
	}
	edit := change{ID: e.Changelog.ID, Author: e.User, Created: timestamp{at}, Items: e.Changelog.Items}
	listed := slices.ContainsFunc(history, func(c change) bool { return c.id() != "" && c.id() == edit.id() })
	if e.Type == "jira:issue_updated" && !listed {
		history = append(history, edit)
	}
	for _, field := range e.fieldsWritten() {
		if err := r.addField(ctx, field, lastEdit(history, field)); err != nil {
			return err
		}
	}
	return nil
}
