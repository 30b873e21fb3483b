package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"stale/memory/connect"
	"stale/memory/lists"
)

func api(session *connect.Session, base string) *connect.API {
	return session.API(base, http.Header{
		"Authorization": {"Bearer " + session.Values[tokenField]},
		"Accept":        {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"},
	})
}

var nextLink = regexp.MustCompile(`<([^>]+)>\s*;\s*rel="next"`)

// get returns the address of the next page, if there is one.
func get(ctx context.Context, session *connect.Session, target string, into any) (next string, err error) {
	header, err := api(session, session.Values[apiField]).JSON(ctx, http.MethodGet, target, nil, into)
	if link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); link != nil {
		next = link[1]
	}
	return next, asRateLimit(session, err)
}

// asRateLimit tells a 403 that means "wait" from one that means "no".
func asRateLimit(session *connect.Session, err error) error {
	failure, failed := errors.AsType[*connect.StatusError](err)
	if !failed || failure.Status != http.StatusForbidden {
		return err
	}
	quotaSpent := failure.Header.Get("X-Ratelimit-Remaining") == "0"
	if quotaSpent || failure.Header.Get("Retry-After") != "" || bytes.Contains(failure.Body, []byte("rate limit")) {
		return &connect.RateLimitError{Wait: connect.RetryAfter(failure.Header, session.Now())}
	}
	return err
}

func (Connector) Test(ctx context.Context, session *connect.Session) (string, error) {
	var self account
	_, err := get(ctx, session, "/user", &self)
	return self.Login, err
}

func (Connector) Places(ctx context.Context, session *connect.Session, cursor string) ([]connect.Place, string, error) {
	var repositories []repository
	next, err := get(ctx, session, cmp.Or(cursor, "/user/repos?per_page=100&sort=full_name"), &repositories)
	return lists.Map(repositories, repository.place), next, err
}
