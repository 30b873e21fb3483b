package notion

import (
	"context"
	"net/url"

	"stale/memory/connect"
)

// event holds no text, and may come late or out of order, so it is only a reason to read a page again.
type event struct {
	ID     string `json:"id"`
	Secret string `json:"verification_token"`
	Entity struct {
		ID   string `json:"id"`
		Type string `json:"type"`
	} `json:"entity"`
}

func eventOf(delivery connect.Delivery) (e event) {
	// A body that cannot be decoded has no entity, and so is ignored.
	_ = connect.Decode(delivery.Body, &e)
	return e
}

func (Connector) Secret(delivery connect.Delivery) string { return eventOf(delivery).Secret }

// Verify tells a repeat by the event's id, since each attempt has another body.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	secret := session.Values[connect.SecretField]
	signature := delivery.Header.Get("X-Notion-Signature")
	if err := connect.CheckSignature(secret, signature, "sha256=", delivery.Body); err != nil {
		return connect.Verification{}, err
	}
	e := eventOf(delivery)
	return connect.Verification{Key: e.ID, Ignore: e.Entity.Type != "page"}, nil
}

func (Connector) Read(ctx context.Context, session *connect.Session, delivery connect.Delivery) (connect.Batch, error) {
	id := eventOf(delivery).Entity.ID
	c := &crawl{workspace: workspace{session}, stack: []task{{Kind: readPage, ID: id}}, onePage: true}
	follows, err := c.follows(ctx, id)
	for follows && err == nil && len(c.stack) > 0 {
		err = c.step(ctx)
	}
	return c.Batch, err
}

// follows reports whether a page is, or lies beneath, a place that was picked.
func (w workspace) follows(ctx context.Context, id string) (bool, error) {
	const deepest = 50
	path := "/pages/"
	for range deepest {
		if w.Follows(id) {
			return true, nil
		}
		var o object
		err := w.ask(ctx, path+url.PathEscape(id), nil, &o)
		if unavailable(err) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		switch parent := o.Parent; {
		case parent.DataSource != "" && w.Follows(rowsPrefix+parent.DataSource):
			return true, nil
		case parent.Database != "":
			path = "/databases/"
			id = parent.Database
		case parent.Page != "":
			path = "/pages/"
			id = parent.Page
		case parent.Block != "":
			path = "/blocks/"
			id = parent.Block
		default:
			return false, nil
		}
	}
	return false, nil
}
