package jira

import (
	"context"
	"net/url"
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

// Verify leaves repeats to be told by their bodies, since the delivery's id is not signed.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Admission, error) {
	return connect.Admission{}, connect.CheckSignature(session.Values[connect.SecretField], delivery.Header.Get("X-Hub-Signature"), "sha256=", delivery.Body)
}

func (Connector) Read(ctx context.Context, session *connect.Session, delivery connect.Delivery) (batch connect.Batch, err error) {
	var e event
	if err := connect.Decode(delivery.Body, &e); err != nil {
		return batch, connect.Unreadable("The delivery is not an event of Jira's: %.200v", err)
	}
	s, at := site{session}, delivery.ReceivedAt
	if e.Timestamp != 0 {
		at = time.UnixMilli(e.Timestamp)
	}
	if !session.Follows(s.place(e.Issue.Fields.Project).ID) {
		return batch, nil
	}
	// A comment's event does not say whether its issue is restricted.
	if e.Comment != nil && e.Issue.ID != "" && s.canAsk() && e.Type != "comment_deleted" {
		var whole issue
		if err := s.get(ctx, "/issue/"+url.PathEscape(e.Issue.ID), url.Values{"fields": {"security"}}, &whole); hidden(err) {
			return connect.Batch{Skipped: []string{"A comment on " + e.Issue.Key + " was left out, since the account cannot see that issue."}}, nil
		} else if err != nil {
			return batch, err
		}
		e.Issue.Fields.Security = whole.Fields.Security
	}
	err = s.read(ctx, &batch, e.Issue, func(r *reader) error { return r.addEvent(ctx, e, at) })
	return batch, err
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
	// An update names only its own editor, so a text that it did not touch is left alone.
	edit := change{Author: e.User, Created: moment{at}, Items: e.Changelog.Items}
	for _, field := range []string{summary, description} {
		var err error
		if e.Type == "jira:issue_created" {
			err = r.addField(ctx, field, nil)
		} else if e.Type == "jira:issue_updated" && edit.touches(field) {
			err = r.addField(ctx, field, &edit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
