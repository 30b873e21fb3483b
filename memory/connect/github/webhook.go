package github

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

type event struct {
	Action     string                    `json:"action"`
	Changes    map[string]jsontext.Value `json:"changes"`
	Sender     account                   `json:"sender"`
	Repository repository                `json:"repository"`

	Issue       *post `json:"issue"`
	PullRequest *post `json:"pull_request"`
	Discussion  *post `json:"discussion"`
	Comment     *post `json:"comment"`
	Review      *post `json:"review"`
}

// subject tells the event's name from its body, since the header that gives it is not signed.
func (e *event) subject() (name string, postKind kind, p *post) {
	switch {
	case e.Comment != nil && e.Issue != nil:
		return "issue_comment", comment, e.Comment
	case e.Comment != nil && e.PullRequest != nil:
		return "pull_request_review_comment", reviewComment, e.Comment
	case e.Comment != nil && e.Discussion != nil:
		return "discussion_comment", discussionComment, e.Comment
	case e.Review != nil:
		return "pull_request_review", review, e.Review
	case e.Issue != nil:
		return "issues", topic, e.Issue
	case e.PullRequest != nil:
		return "pull_request", topic, e.PullRequest
	default:
		return "discussion", topic, e.Discussion
	}
}

// textActions holds the actions that change words. Others carry the text too, but not who last edited it.
var textActions = []string{"opened", "created", "submitted", "edited", "deleted"}

// decode returns nil for an event in which nothing was said.
func decode(delivery connect.Delivery) (*event, error) {
	body := delivery.Body
	if bytes.HasPrefix(body, []byte("payload=")) {
		form, _ := url.ParseQuery(string(body))
		body = []byte(form.Get("payload"))
	}
	e := &event{}
	if connect.Decode(body, e) != nil {
		return nil, connect.Unreadable("The delivery is not a GitHub event.")
	}
	name, _, p := e.subject()
	if p == nil || name != delivery.Header.Get(eventHeader) {
		return nil, nil
	}
	if !slices.Contains(textActions, e.Action) || e.Repository.ID == 0 {
		return nil, nil
	}
	return e, nil
}

// Verify gives no key, so a repeat is recognised by its body. The delivery's id is not signed.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	secret := session.Values[connect.SecretField]
	signature := delivery.Header.Get("X-Hub-Signature-256")
	if err := connect.CheckSignature(secret, signature, "sha256=", delivery.Body); err != nil {
		return connect.Verification{}, err
	}
	e, err := decode(delivery)
	return connect.Verification{Ignore: e == nil}, err
}

func (Connector) Read(
	ctx context.Context, session *connect.Session, delivery connect.Delivery,
) (batch connect.Batch, err error) {
	e, err := decode(delivery)
	if e == nil || !session.Follows(e.Repository.place().ID) {
		return batch, err
	}
	r := reader{session, e.Repository}
	_, postKind, p := e.subject()
	var change edit
	switch e.Action {
	case "edited":
		change = edit{at: cmp.Or(p.UpdatedAt, delivery.ReceivedAt), by: e.Sender}
	case "deleted":
		change = edit{at: delivery.ReceivedAt, by: e.Sender, deletes: true}
	}
	touches := func(field string) bool { return e.Action != "edited" || len(e.Changes) == 0 || e.Changes[field] != nil }
	if postKind == topic && touches("title") {
		err = r.addTitle(ctx, &batch, p, change)
	}
	// GitHub follows a submitted review with an edit that changes nothing.
	if err == nil && touches("body") && (postKind != review || e.Action != "edited" || len(e.Changes) > 0) {
		err = r.addBody(ctx, &batch, postKind, p, change)
	}
	parent := cmp.Or(e.Issue, e.Discussion)
	switch {
	case err != nil, parent == nil:
	case postKind != topic:
		err = r.noteComment(ctx, &batch, parent.Number, r.id(postKind, p.ID))
	case change.deletes:
		err = r.deleteComments(ctx, &batch, p, change)
	}
	return batch, err
}
