// Package jira reads the issues and comments of Jira Cloud.
package jira

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"stale/memory/connect"
)

const (
	siteField       = "site_url"
	emailField      = "email"
	tokenField      = "token"
	apiField        = "api_url"
	restrictedField = "restricted"
	pageSize        = 50
)

type Connector struct{}

func (Connector) Kind() connect.Kind {
	return connect.Kind{
		Type:    "jira",
		Title:   "Jira",
		Places:  "projects",
		Summary: "Reads the summaries, descriptions and comments of issues in Jira Cloud.",
		Trusts:  "People with a Jira licence, and only when whoever edited the text has one too. Not portal customers, apps, or what anyone quotes.",
		Steps: []string{
			"In Jira's system settings, add a webhook with the hook's address and the secret.",
			"Choose the events for an issue and for a comment: created, updated and deleted.",
			"Make an API token for an account that can browse the projects and users, and enter it here. Then pick the projects.",
		},
		Fields: []connect.Field{
			{Name: connect.SecretField, Label: "Webhook secret", Secret: true, Generated: true},
			{
				Name:    siteField,
				Label:   "Site address",
				Help:    "Such as https://example.atlassian.net.",
				Address: true,
				URL:     true,
				ForPull: true,
			},
			{Name: emailField, Label: "Account's email address", ForPull: true},
			{Name: tokenField, Label: "API token", Secret: true, ForPull: true},
			{
				Name:     apiField,
				Label:    "API address",
				Help:     "For a token with scopes, https://api.atlassian.com/ex/jira/CLOUD_ID.",
				Address:  true,
				URL:      true,
				Optional: true,
			},
			{
				Name:     restrictedField,
				Label:    "Restricted issues and comments",
				Default:  "skip",
				Choices:  []string{"skip", "read"},
				Optional: true,
				Help:     "What is read can be seen by everyone in this workspace.",
			},
		},
	}
}

// site calls one Jira site during a session.
type site struct {
	*connect.Session
}

func (s site) address() string { return strings.TrimRight(s.Values[siteField], "/") }

func (s site) hasCredentials() bool {
	return s.address() != "" && s.Values[emailField] != "" && s.Values[tokenField] != ""
}

func (s site) get(ctx context.Context, path string, query url.Values, into any) error {
	base := cmp.Or(s.Values[apiField], s.address())
	credentials := base64.StdEncoding.EncodeToString([]byte(s.Values[emailField] + ":" + s.Values[tokenField]))
	header := http.Header{"Authorization": {"Basic " + credentials}, "Accept": {"application/json"}}
	_, err := s.API(base, header).JSON(ctx, http.MethodGet, "/rest/api/3"+path+"?"+query.Encode(), nil, into)
	return err
}

func pageQuery(start int) url.Values {
	return url.Values{"startAt": {strconv.Itoa(start)}, "maxResults": {strconv.Itoa(pageSize)}}
}

// isGoneOrHidden reports whether Jira says that something is gone, or not for this account to see.
func isGoneOrHidden(err error) bool {
	return connect.HasStatus(err, http.StatusNotFound, http.StatusForbidden)
}

// Test matters before each pull, since a search with bad credentials finds nothing and reports no error.
func (Connector) Test(ctx context.Context, session *connect.Session) (string, error) {
	var me user
	err := site{session}.get(ctx, "/myself", nil, &me)
	if err == nil && me.AccountID == "" || isGoneOrHidden(err) {
		return "", &connect.CredentialsError{
			Message: "Jira does not know this account. Check the site's address, the email address and the token.",
		}
	}
	if err != nil {
		return "", err
	}
	known, err := site{session}.account(ctx, me.AccountID)
	if known.Products == nil {
		return me.DisplayName + ". This account may not browse users, so nobody is trusted in a service project.", err
	}
	return me.DisplayName, nil
}

func (Connector) Places(ctx context.Context, session *connect.Session, cursor string) ([]connect.Place, string, error) {
	start, _ := strconv.Atoi(cursor)
	var page struct {
		Values []project `json:"values"`
		IsLast bool      `json:"isLast"`
	}
	if err := (site{session}).get(ctx, "/project/search", pageQuery(start), &page); err != nil {
		return nil, "", err
	}
	var places []connect.Place
	for _, p := range page.Values {
		places = append(places, site{session}.place(p))
	}
	if page.IsLast || len(places) == 0 {
		return places, "", nil
	}
	return places, strconv.Itoa(start + len(places)), nil
}

// siteURL is the site's address. Until an admin enters it, a delivery's own links tell it, so that
// the sources, and any quarantine of them, stay the same afterwards.
func (s site) siteURL(p project) string {
	linked, _, _ := strings.Cut(p.Self, "/rest/api/")
	return strings.ToLower(cmp.Or(s.address(), linked))
}

// place ends its id with the project's id, which search reads back from it.
func (s site) place(p project) connect.Place {
	place := connect.Place{ID: s.siteURL(p) + "#" + p.ID, Name: "Jira", URL: s.link(p, p.Key)}
	if p.Key != "" {
		place.Name = fmt.Sprintf("%s (%s)", p.Name, p.Key)
	}
	return place
}

func (s site) link(p project, key string) string {
	if s.siteURL(p) == "" || key == "" {
		return ""
	}
	return s.siteURL(p) + "/browse/" + url.PathEscape(key)
}
