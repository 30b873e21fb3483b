// Package notion reads Notion's pages, block by block, and the rows of its databases.
package notion

import (
	"context"
	"net/http"
	"net/url"

	"stale/memory/connect"
)

const (
	tokenField = "token"
	apiField   = "api_url"
	version    = "2026-03-11"
	pageSize   = 100
)

type Connector struct{}

func (Connector) Kind() connect.Kind {
	return connect.Kind{
		Type:    "notion",
		Title:   "Notion",
		Places:  "pages",
		Summary: "Reads the pages that you pick, with the pages and database rows beneath them.",
		Trusts:  "Members of the workspace, for a block that one of them both wrote and last edited. Not guests, bots, or quotations.",
		Steps: []string{
			"In Notion, make an internal connection that can read content and user information, and enter its token here.",
			"Add the connection to the pages that Stale should read. Then pick them here.",
			"For changes to arrive at once, subscribe the connection to page events at the hook's address. Notion sends its secret here, for you to paste back.",
		},
		Fields: []connect.Field{
			{Name: tokenField, Label: "Connection's token", Secret: true, ForPull: true},
			{
				Name:   connect.SecretField,
				Label:  "Verification token",
				Help:   "Notion chooses this when you subscribe.",
				Secret: true,
			},
			{
				Name:     apiField,
				Label:    "API address",
				Default:  "https://api.notion.com/v1",
				Address:  true,
				URL:      true,
				Optional: true,
			},
		},
	}
}

// workspace calls one Notion workspace during a session.
type workspace struct {
	*connect.Session
}

// ask sends a POST with the body, or a GET if the body is nil.
func (w workspace) ask(ctx context.Context, path string, body, into any) error {
	if w.Values[tokenField] == "" {
		return &connect.CredentialsError{
			Message: "Notion's events hold no text, so Stale needs the connection's token to read them. Enter it.",
		}
	}
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	header := http.Header{"Authorization": {"Bearer " + w.Values[tokenField]}, "Notion-Version": {version}}
	_, err := w.API(w.Values[apiField], header).JSON(ctx, method, path, body, into)
	return err
}

// list is one page of any listing.
type list[T any] struct {
	Results []T    `json:"results"`
	Next    string `json:"next_cursor"`
	Status  struct {
		Type string `json:"type"`
	} `json:"request_status"`
}

func paged(path, cursor string) string {
	path += "?page_size=100"
	if cursor != "" {
		path += "&start_cursor=" + url.QueryEscape(cursor)
	}
	return path
}

// unavailable reports whether one object cannot be read. That may mean only that it is no longer shared.
func unavailable(err error) bool {
	return connect.HasStatus(err, http.StatusNotFound, http.StatusForbidden, http.StatusBadRequest)
}

type user struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Name string `json:"name"`
}

// listUsers returns the workspace's members and bots. A user has no flag for being a guest, but guests are not listed.
func (w workspace) listUsers(ctx context.Context) (map[string]user, error) {
	return connect.Cached(w.Session, "users", func() (map[string]user, error) {
		users := map[string]user{}
		for cursor := ""; ; {
			var page list[user]
			err := w.ask(ctx, paged("/users", cursor), nil, &page)
			if connect.HasStatus(err, http.StatusForbidden) {
				return nil, &connect.CredentialsError{
					Message: "The connection may not read user information, so Stale cannot tell members from guests. " +
						"Allow that in Notion.",
				}
			}
			if err != nil {
				return nil, err
			}
			for _, listed := range page.Results {
				users[listed.ID] = listed
			}
			if page.Next == "" || page.Next == cursor {
				return users, nil
			}
			cursor = page.Next
		}
	})
}

// responsibleAuthor returns the first contributor who is not a member, or else the first of them all.
func (w workspace) responsibleAuthor(ctx context.Context, contributors ...user) (connect.Author, error) {
	users, err := w.listUsers(ctx)
	if err != nil {
		return connect.Author{}, err
	}
	for _, contributor := range contributors {
		if users[contributor.ID].Type != "person" {
			return w.outsider(ctx, contributor.ID, users[contributor.ID].Name)
		}
	}
	return connect.Author{ID: contributors[0].ID, Name: users[contributors[0].ID].Name, Team: true}, nil
}

func (w workspace) outsider(ctx context.Context, id, name string) (connect.Author, error) {
	if id == "" || name != "" {
		return connect.Author{ID: id, Name: name}, nil
	}
	return connect.Cached(w.Session, "guest "+id, func() (connect.Author, error) {
		guest := user{Name: "A guest"}
		if err := w.ask(ctx, "/users/"+url.PathEscape(id), nil, &guest); !unavailable(err) && err != nil {
			return connect.Author{}, err
		}
		return connect.Author{ID: id, Name: guest.Name}, nil
	})
}

func (Connector) Test(ctx context.Context, session *connect.Session) (string, error) {
	var me user
	if err := (workspace{session}).ask(ctx, "/users/me", nil, &me); err != nil {
		return "", err
	}
	_, err := workspace{session}.listUsers(ctx)
	return me.Name, err
}

// paging asks for one page of a search or a query.
type paging struct {
	Cursor string `json:"start_cursor,omitzero"`
	Size   int    `json:"page_size"`
}
