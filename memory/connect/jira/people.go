package jira

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"stale/memory/connect"
)

// account asks Jira for an account's type and licences. It is the zero user if this token may not browse users.
func (s site) account(ctx context.Context, id string) (user, error) {
	return connect.Cached(s.Session, "user "+id, func() (user, error) {
		var found user
		err := s.get(ctx, "/user", url.Values{"accountId": {id}, "expand": {"applicationRoles"}}, &found)
		if connect.HasStatus(err, http.StatusNotFound) {
			return user{AccountType: "unknown"}, nil
		}
		if isGoneOrHidden(err) {
			return user{}, nil
		}
		return found, err
	})
}

// hasNoPortal reports whether the project is known to be of a type that customers cannot write in.
func (p project) hasNoPortal() bool { return p.Type == "software" || p.Type == "business" }

// author tells the team by their licences, since a portal's customer may have an ordinary account too.
// Where Jira cannot be asked, an ordinary account is enough in a project that has no portal.
func (r *reader) author(ctx context.Context, who user) (connect.Author, error) {
	author := connect.Author{ID: cmp.Or(who.AccountID, who.Key), Name: who.DisplayName}
	if who.AccountID == "" || who.AccountType != "" && who.AccountType != "atlassian" {
		return author, nil
	}
	var known user
	if r.hasCredentials() {
		var err error
		known, err = r.account(ctx, who.AccountID)
		if err != nil {
			return connect.Author{}, err
		}
	}
	licensed := r.issue.Fields.Project.hasNoPortal()
	if known.Products != nil {
		licensed = known.Products.Size > 0
	}
	author.Team = licensed && cmp.Or(known.AccountType, who.AccountType) == "atlassian"
	return author, nil
}

// responsibleAuthor returns the first of a text's contributors who is outside the team, or else the first of them all.
func (r *reader) responsibleAuthor(ctx context.Context, contributors ...user) (connect.Author, error) {
	for _, contributor := range contributors {
		if author, err := r.author(ctx, contributor); err != nil || !author.Team {
			return author, err
		}
	}
	return r.author(ctx, contributors[0])
}
