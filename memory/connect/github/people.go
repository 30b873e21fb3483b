package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"stale/memory/connect"
)

// account is zero for one that was deleted.
type account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (a account) isPerson() bool { return a.ID != 0 && a.Type == "User" }

func (a account) author(team bool) connect.Author {
	if a.ID == 0 {
		return connect.Author{}
	}
	return connect.Author{ID: strconv.FormatInt(a.ID, 10), Name: a.Login, Team: team}
}

// teamAssociations leaves out CONTRIBUTOR, which is anyone who once landed a commit.
var teamAssociations = []string{"OWNER", "MEMBER", "COLLABORATOR"}

func (r reader) isAlsoTrusted(a account) bool {
	logins := strings.FieldsFunc(
		r.session.Values[membersField], func(c rune) bool { return strings.ContainsRune(", @\r\n\t", c) },
	)
	return slices.ContainsFunc(logins, func(login string) bool { return strings.EqualFold(login, a.Login) })
}

func (r reader) writer(p *post) connect.Author {
	return p.User.author(
		p.User.isPerson() && p.App == nil && (slices.Contains(teamAssociations, p.Association) || r.isAlsoTrusted(p.User)),
	)
}

// actor is someone who edited or deleted a post. GitHub gives an association only for the post's writer.
func (r reader) actor(ctx context.Context, p *post, a account) (connect.Author, error) {
	switch {
	case !a.isPerson():
		return a.author(false), nil
	case a.ID == p.User.ID:
		return r.writer(p), nil
	case a.ID == r.repository.Owner.ID || r.isAlsoTrusted(a):
		return a.author(true), nil
	case r.session.Values[tokenField] == "":
		return a.author(false), nil
	}
	target := "/repos/" + r.repository.Name + "/collaborators/" + url.PathEscape(a.Login)
	team, err := connect.Cached(r.session, target, func() (bool, error) {
		_, err := api(r.session, r.session.Values[apiField]).Do(ctx, http.MethodGet, target, "", nil)
		err = asRateLimit(r.session, err)
		if connect.HasStatus(err, http.StatusNotFound, http.StatusForbidden) {
			return false, nil
		}
		return err == nil, err
	})
	return a.author(team), err
}

// responsibleAuthor returns the writer, unless someone outside the team has changed the text.
func (r reader) responsibleAuthor(ctx context.Context, p *post, change edit) (connect.Author, error) {
	if change.at.IsZero() {
		return r.writer(p), nil
	}
	editor, err := r.actor(ctx, p, change.by)
	if editor.Team && !change.deletes {
		return r.writer(p), err
	}
	return editor, err
}
