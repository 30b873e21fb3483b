package jira

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// overlap is how far back each run starts, because the search lags behind writes.
const overlap = 10 * time.Minute

const issueFields = "summary,description,project,creator,reporter,security,created,updated"

// position is in milliseconds since the epoch, since JQL would read a date in the account's time zone.
type position struct {
	Since  int64  `json:"since"`
	Newest int64  `json:"newest,omitzero"`
	Token  string `json:"token,omitzero"`
}

func (p position) restarted() position {
	return position{Since: max(p.Since, p.Newest-overlap.Milliseconds())}
}

func (Connector) Pull(
	ctx context.Context, session *connect.Session, place connect.Place, cursor string,
) (page connect.Page, err error) {
	var at position
	if err := connect.Decode([]byte(cmp.Or(cursor, "{}")), &at); err != nil {
		return page, err
	}
	found, err := site{session}.search(ctx, place, at)
	if connect.HasStatus(err, http.StatusBadRequest) && at.Token != "" {
		// The token has expired.
		return at.restarted().asCursorOf(page, true)
	}
	if err != nil {
		return page, err
	}
	for _, raw := range found.Issues {
		var one issue
		if err := connect.Decode(raw, &one); err != nil {
			page.Skipped = append(page.Skipped, "An issue in "+place.Name+" is not in a form that Stale knows.")
			continue
		}
		err := site{session}.read(ctx, &page.Batch, one, func(r *reader) error { return r.addIssue(ctx) })
		if isGoneOrHidden(err) {
			page.Skipped = append(page.Skipped, one.Key+" was deleted or hidden while it was being read.")
		} else if err != nil {
			return page, err
		}
		at.Newest = max(at.Newest, one.Fields.Updated.UnixMilli())
	}
	if found.Next == "" || found.Next == at.Token {
		return at.restarted().asCursorOf(page, false)
	}
	at.Token = found.Next
	return at.asCursorOf(page, true)
}

func (p position) asCursorOf(page connect.Page, more bool) (connect.Page, error) {
	cursor, err := json.Marshal(p)
	page.Cursor = string(cursor)
	page.More = more
	return page, err
}

type searchPage struct {
	Issues []jsontext.Value `json:"issues"`
	Next   string           `json:"nextPageToken"`
}

func (s site) search(ctx context.Context, place connect.Place, at position) (found searchPage, err error) {
	project, err := strconv.Atoi(place.ID[strings.LastIndex(place.ID, "#")+1:])
	if err != nil {
		return found, connect.Unreadable("%s is not a project of Jira's. Pick it again.", place.Name)
	}
	query := url.Values{
		"jql":    {fmt.Sprintf("project = %d AND updated >= %d ORDER BY updated ASC", project, at.Since)},
		"fields": {issueFields + ",comment"},
		"expand": {"changelog"}, "maxResults": {strconv.Itoa(pageSize)},
	}
	if at.Token != "" {
		query.Set("nextPageToken", at.Token)
	}
	err = s.get(ctx, "/search/jql", query, &found)
	return found, err
}

func (r *reader) history(ctx context.Context) ([]change, error) {
	return completeList(r.issue.Changelog.Histories, r.issue.Changelog.Total, func(start int) ([]change, int, error) {
		var page struct {
			Total  int      `json:"total"`
			Values []change `json:"values"`
		}
		err := r.get(ctx, "/issue/"+url.PathEscape(r.issue.ID)+"/changelog", pageQuery(start), &page)
		return page.Values, page.Total, err
	})
}

// addIssue adds an issue's texts and comments, and deletes the comments that it no longer has.
func (r *reader) addIssue(ctx context.Context) error {
	history, err := r.history(ctx)
	if err != nil {
		return err
	}
	for _, field := range []string{summary, description} {
		if err := r.addField(ctx, field, lastEdit(history, field)); err != nil {
			return err
		}
	}
	comments, err := completeList(
		r.issue.Fields.Comment.Comments, r.issue.Fields.Comment.Total,
		func(start int) ([]comment, int, error) {
			var page commentPage
			err := r.get(ctx, "/issue/"+url.PathEscape(r.issue.ID)+"/comment", pageQuery(start), &page)
			return page.Comments, page.Total, err
		},
	)
	missing := maps.Clone(r.comments)
	for _, c := range comments {
		delete(missing, c.ID)
		err = cmp.Or(err, r.addComment(ctx, c))
	}
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		err = cmp.Or(err, r.deleteIfGone(ctx, id))
	}
	return err
}

// deleteIfGone asks first, since a comment that a webhook brought may be newer than the search.
func (r *reader) deleteIfGone(ctx context.Context, id string) error {
	err := r.get(ctx, "/issue/"+url.PathEscape(r.issue.ID)+"/comment/"+url.PathEscape(id), nil, &struct{}{})
	if isGoneOrHidden(err) {
		return r.deleteComment(ctx, id, r.comments[id], r.Now())
	}
	return err
}

// completeList returns the list that came with an issue, or fetches all of it if that was only a part.
func completeList[T any](embedded []T, total int, fetch func(start int) ([]T, int, error)) ([]T, error) {
	if len(embedded) >= total {
		return embedded, nil
	}
	var all []T
	for {
		page, total, err := fetch(len(all))
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		if len(page) == 0 || len(all) >= total {
			return all, nil
		}
	}
}

func lastEdit(history []change, field string) (last *change) {
	for i, edit := range history {
		if edit.touches(field) && (last == nil || !edit.Created.Before(last.Created.Time)) {
			last = &history[i]
		}
	}
	return last
}
