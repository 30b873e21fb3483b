package github

import (
	"context"
	"net/http"
	"strings"
	"time"

	"stale/memory/connect"
)

// The REST API names no editor, and moves updated_at for a label or a reply. GraphQL says who changed the words, and when.
const historyQuery = `query($ids: [ID!]!) { nodes(ids: $ids) {
  ... on Comment { lastEditedAt editor { ...who } }
  ... on Issue { issueRenames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ...rename } } }
  ... on PullRequest { pullRenames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ...rename } } }
} }
fragment rename on RenamedTitleEvent { createdAt actor { ...who } }
fragment who on Actor { __typename login ... on User { databaseId } ... on Bot { databaseId } }`

type graphActor struct {
	ID    int64  `json:"databaseId"`
	Login string `json:"login"`
	Type  string `json:"__typename"`
}

type renames struct {
	Nodes []struct {
		At    time.Time  `json:"createdAt"`
		Actor graphActor `json:"actor"`
	} `json:"nodes"`
}

type history struct {
	EditedAt     time.Time  `json:"lastEditedAt"`
	Editor       graphActor `json:"editor"`
	IssueRenames renames    `json:"issueRenames"`
	PullRenames  renames    `json:"pullRenames"`
}

func (p *post) wasUpdated() bool { return p.UpdatedAt.After(p.CreatedAt) }

// edits returns the last changes to a post. If its history is unknown they have no editor, and so are untrusted.
func (p *post) edits(h *history) (title, body edit) {
	switch {
	case !p.wasUpdated():
		return edit{}, edit{}
	case h == nil:
		return edit{at: p.UpdatedAt}, edit{at: p.UpdatedAt}
	}
	for _, rename := range append(h.IssueRenames.Nodes, h.PullRenames.Nodes...) {
		title = edit{at: rename.At, by: account(rename.Actor)}
	}
	return title, edit{at: h.EditedAt, by: account(h.Editor)}
}

// histories asks about a whole page at once, and answers by node id.
func (r reader) histories(ctx context.Context, posts []*post) (map[string]*history, error) {
	var request struct {
		Query     string `json:"query"`
		Variables struct {
			IDs []string `json:"ids"`
		} `json:"variables"`
	}
	for _, p := range posts {
		if p.wasUpdated() {
			request.Query = historyQuery
			request.Variables.IDs = append(request.Variables.IDs, p.NodeID)
		}
	}
	if request.Query == "" {
		return nil, nil
	}
	var answer struct {
		Data struct {
			Nodes []*history `json:"nodes"`
		} `json:"data"`
		Errors []struct {
			Type string `json:"type"`
		} `json:"errors"`
	}
	base := strings.TrimSuffix(strings.TrimRight(r.session.Values[apiField], "/"), "/v3")
	header, err := api(r.session, base).JSON(ctx, http.MethodPost, "/graphql", request, &answer)
	err = asRateLimit(r.session, err)
	if connect.HasStatus(err, http.StatusNotFound, http.StatusForbidden) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if len(answer.Data.Nodes) != len(request.Variables.IDs) {
		if len(answer.Errors) > 0 && strings.HasPrefix(answer.Errors[0].Type, "RATE_LIMIT") {
			return nil, &connect.RateLimitError{Wait: connect.RetryAfter(header, r.session.Now())}
		}
		return nil, connect.Failed(nil, "GitHub did not say who edited a page of posts.")
	}
	// Nodes come in the order asked, and their ids may be spelled in a newer form.
	histories := map[string]*history{}
	for i, id := range request.Variables.IDs {
		histories[id] = answer.Data.Nodes[i]
	}
	return histories, nil
}
