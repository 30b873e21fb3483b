package notion

import (
	"context"
	"regexp"
	"strings"

	"stale/memory/connect"
)

// maxSearchPages bounds a search, since Notion counts every row of every database among its pages.
const maxSearchPages = 5

type search struct {
	paging

	Query  string       `json:"query,omitzero"`
	Filter searchFilter `json:"filter"`
}

type searchFilter struct {
	Property string `json:"property"`
	Value    string `json:"value"`
}

// objectID finds the id that a query is, or that ends the link to a page.
var objectID = regexp.MustCompile(`^(?:` + rowsPrefix + `|https://[^?#]*)?((?:[0-9a-f]-?){32})(?:[?#].*)?$`)

func (c Connector) Places(ctx context.Context, session *connect.Session, _ string) ([]connect.Place, string, error) {
	places, _, err := c.Search(ctx, session, "")
	return places, "", err
}

// Search leaves out the rows of databases, and offers each database's data sources instead.
func (Connector) Search(ctx context.Context, session *connect.Session, query string) ([]connect.Place, bool, error) {
	w := workspace{session}
	if match := objectID.FindStringSubmatch(query); match != nil {
		path := "/pages/"
		if strings.HasPrefix(query, rowsPrefix) {
			path = "/data_sources/"
		}
		var found page
		err := w.ask(ctx, path+match[1], nil, &found)
		if unavailable(err) {
			return nil, false, nil
		}
		return placesAmong([]page{found}), false, err
	}
	// Data sources are asked for apart, so that their own rows cannot crowd them out.
	sources, moreSources, err := w.search(ctx, query, "data_source")
	if err != nil {
		return nil, false, err
	}
	pages, morePages, err := w.search(ctx, query, "page")
	return placesAmong(append(pages, sources...)), moreSources || morePages, err
}

func (w workspace) search(ctx context.Context, query, object string) (found []page, more bool, err error) {
	request := search{paging: paging{Size: pageSize}, Query: query, Filter: searchFilter{"object", object}}
	for range maxSearchPages {
		var answer list[page]
		if err := w.ask(ctx, "/search", request, &answer); err != nil {
			return nil, false, err
		}
		found = append(found, answer.Results...)
		if answer.Next == "" {
			return found, answer.Status.Type == "incomplete", nil
		}
		request.Cursor = answer.Next
	}
	return found, true, nil
}

func placesAmong(found []page) (places []connect.Place) {
	for _, p := range found {
		switch {
		case p.trashed():
		case p.Object == "data_source":
			places = append(places, connect.Place{ID: rowsPrefix + p.ID, Name: titleOrDefault(p.Title.plain()), URL: p.URL})
		case p.Object == "page" && p.Parent.DataSource == "":
			places = append(places, p.place())
		}
	}
	return places
}
