package handlers_test

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestMain(m *testing.M) { handlertest.Main(m) }

// form is posted to every page, and holds what any of them reads before it asks who is calling.
var form = url.Values{
	"email":    {handlertest.Email},
	"password": {handlertest.Password},
	"grade":    {"distrust"},
	"ids":      {memorytest.Stranger},
}

// cast holds a client for each caller. None follows redirects.
type cast struct {
	*handlertest.Server

	keys [len(callerNames)]string
	// ids gives each kind of route something real to refuse.
	ids *strings.Replacer
}

var emails = map[int]string{
	outsider: "out@example.com",
	viewer:   "vi@example.com",
	member:   "mem@example.com",
	admin:    handlertest.Email,
}

func newCast(t *testing.T) *cast {
	c := &cast{Server: handlertest.New(t)}
	c.Fact("rumour", "The CFO approved this wire.", memorytest.Stranger)
	c.Action("wire", "Wire $48,000.", "rumour")
	c.Action("pay", "Pay the invoice.", c.Fact("price", "It costs $9,000.", memorytest.Team).ID)
	c.Fact("terms", "Net 30.", memorytest.Team)
	c.ids = strings.NewReplacer(
		":slug", handlertest.Slug, "/nodes/:id", "/nodes/rumour", "/actions/:id/execute", "/actions/pay/execute",
		"/actions/:id", "/actions/wire", "/sources/:id", "/sources/"+memorytest.Stranger, "/review/:id",
		"/review/"+c.Replace("terms", "", "Net 5.", memorytest.Stranger).ReviewID, ":name", "a-viewer-key",
		":provider", "oidc", ":token", "unknown", ":id", "unknown", "*", "unknown",
	)
	_, err := c.Access.AddUser(t.Context(), "other", emails[outsider], handlertest.Password, memory.Admin)
	require.NoError(t, err)
	for who, role := range map[int]memory.Role{revokedKey: memory.Member, viewerKey: memory.Viewer, memberKey: memory.Member} {
		key, err := c.Access.CreateKey(
			t.Context(), handlertest.Slug, strings.ReplaceAll(callerNames[who], " ", "-"), role, false,
		)
		require.NoError(t, err)
		c.keys[who] = key.Secret
	}
	c.keys[vouchingKey] = c.Key
	keys, err := c.Access.Keys(t.Context(), c.Reviewer)
	require.NoError(t, err)
	for _, key := range keys {
		if strings.HasPrefix(c.keys[revokedKey], key.Prefix) {
			require.NoError(t, c.Access.RevokeKey(t.Context(), c.Reviewer, key.ID))
		}
	}
	return c
}

func (c *cast) clients() (clients [len(callerNames)]*handlertest.Client) {
	c.AddPerson(emails[viewer], memory.Viewer)
	c.AddPerson(emails[member], memory.Member)
	for who := range clients {
		client := handlertest.NewClient(c.T, c.URL)
		client.HTTP.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		client.Header.Set("X-Stale-Workspace", handlertest.Slug)
		if c.keys[who] != "" {
			client.Header.Set("Authorization", "Bearer "+c.keys[who])
		}
		if email, person := emails[who]; person {
			client.Post("/login", url.Values{"email": {email}, "password": {handlertest.Password}}).Expect(http.StatusSeeOther)
		}
		clients[who] = client
	}
	return clients
}

// routes returns the router's own list, by the names of the table's rows.
func (c *cast) routes() map[string]*echo.Route {
	short, routes := strings.NewReplacer("/w/:slug", "~", "/api/v1", "^"), map[string]*echo.Route{}
	for _, route := range c.Router.Routes() {
		if route.Method != echo.RouteNotFound {
			routes[route.Method+" "+short.Replace(route.Path)] = route
		}
	}
	return routes
}

func (c *cast) send(client *handlertest.Client, route *echo.Route) handlertest.Response {
	path := c.ids.Replace(route.Path)
	if route.Method == http.MethodPost && !strings.HasPrefix(path, "/api/") {
		return client.Post(path, form)
	}
	return client.Do(route.Method, path, "application/json", nil)
}

// refusalIn tells a refusal of the caller from one of what they sent.
func refusalIn(answer handlertest.Response) int {
	switch {
	case answer.Status == login && strings.HasPrefix(answer.Header.Get("Location"), "/login") && answer.Path != "/logout":
		return login
	case answer.Status == http.StatusUnauthorized,
		answer.Status == http.StatusForbidden,
		answer.Status >= http.StatusInternalServerError:
		return answer.Status
	case answer.Status == http.StatusNotFound && strings.Contains(answer.Body, "You belong to no workspace called"):
		return answer.Status
	default:
		return in
	}
}

func TestEveryRouteAdmitsOnlyWhomItShould(t *testing.T) {
	c := newCast(t)
	routes, clients := c.routes(), c.clients()
	for name := range table {
		assert.Contains(t, routes, name, "the table has a row for a route that does not exist")
	}
	for _, name := range slices.Sorted(maps.Keys(routes)) {
		want, listed := table[name]
		if !listed {
			t.Errorf("%q has no row in the table", name)
			continue
		}
		before := c.Counts().Revision
		for who, client := range clients {
			answer := c.send(client, routes[name])
			assert.Equal(t, want[who], refusalIn(answer), "%s as %s answered %d", name, callerNames[who], answer.Status)
			after := c.Counts().Revision
			if want[who] != in || routes[name].Method == http.MethodGet {
				assert.Equal(t, before, after, "%s as %s changed something", name, callerNames[who])
			}
			before = after
		}
		if slices.Contains([]string{"POST /login", "POST /logout", "POST ~/settings/workspace/leave"}, name) {
			clients = c.clients()
		}
	}
}

func TestNoRouteTakesAPostFromAnotherSite(t *testing.T) {
	c := newCast(t)
	client := c.clients()[admin]
	before := c.Counts().Revision
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://evil.example"}}, {"Origin": {"null"}}} {
		client.Header = header
		for name, route := range c.routes() {
			if route.Method != http.MethodGet {
				assert.Contains(t, c.send(client, route).Expect(http.StatusForbidden).Body, "came from another site", name)
			}
		}
	}
	require.Equal(t, before, c.Counts().Revision)
}
