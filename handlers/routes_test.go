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

// The callers, in the order of a rule's answers.
const (
	nobody = iota
	revokedKey
	viewerKey
	memberKey
	vouchingKey
	outsider
	viewer
	member
	admin
)

var callerNames = [...]string{
	"nobody",
	"a revoked key",
	"a viewer key",
	"a member key",
	"a vouching key",
	"another workspace's admin",
	"a viewer",
	"a member",
	"an admin",
}

// rule is what each caller gets: a refusal's status, a redirect to the sign-in page, or in.
type rule [len(callerNames)]int

const in, login = 0, http.StatusSeeOther

var (
	public   = rule{}
	signedIn = rule{login, login, login, login, login, in, in, in, in}
	founders = rule{login, login, login, login, login, in, 403, 403, in}
	viewers  = rule{login, login, login, login, login, 404, in, in, in}
	members  = rule{login, login, login, login, login, 404, 403, in, in}
	admins   = rule{login, login, login, login, login, 404, 403, 403, in}

	// halfway is for a browser that a provider has just sent back, which none of the callers is.
	halfway = rule{403, 403, 403, 403, 403, 403, 403, 403, 403}

	apiReaders = rule{401, 401, in, in, in, 404, in, in, in}
	apiWriters = rule{401, 401, 403, in, in, 404, 403, in, in}
	apiPeople  = rule{401, 401, 403, 403, 403, 404, 403, in, in}
	apiAdmins  = rule{401, 401, 403, 403, 403, 404, 403, 403, in}
	agentsOnly = rule{401, 401, 403, in, in, 401, 401, 401, 401}
)

// table has a row for every route. In a path, ~ stands for /w/:slug and ^ for /api/v1.
var table = map[string]rule{
	"GET /auth/:provider":          public,
	"GET /auth/:provider/callback": public,
	"GET /demo/:token":             public,
	"GET /healthz":                 public,
	"GET /invitations/:token":      public,
	"GET /login":                   public,
	"GET /readyz":                  public,
	"GET /setup/:token":            public,
	"GET /static/*":                public,
	"GET ^/openapi.json":           public,
	"POST /invitations/:token":     public,
	"POST /login":                  public,
	"POST /logout":                 public,
	"POST /setup/:token":           public,

	"GET /login/confirm":  halfway,
	"POST /login/confirm": halfway,

	"GET /":                  signedIn,
	"GET /account":           signedIn,
	"GET /workspaces":        signedIn,
	"POST /account/password": signedIn,
	"POST /account/providers/:provider/connect":    signedIn,
	"POST /account/providers/:provider/disconnect": signedIn,
	"POST /account/sessions/:id/end":               signedIn,
	"POST /account/sessions/end":                   signedIn,

	"POST /workspaces": founders,

	"GET ~":                           viewers,
	"GET ~/":                          viewers,
	"GET ~/actions":                   viewers,
	"GET ~/actions/:id":               viewers,
	"GET ~/actions/:id/dossier":       viewers,
	"GET ~/activity":                  viewers,
	"GET ~/activity.csv":              viewers,
	"GET ~/activity.jsonl":            viewers,
	"GET ~/follow-ups":                viewers,
	"GET ~/inbox":                     viewers,
	"GET ~/inbox/:id":                 viewers,
	"GET ~/inbox/:id/file":            viewers,
	"GET ~/inbox/live":                viewers,
	"GET ~/live":                      viewers,
	"GET ~/memory":                    viewers,
	"GET ~/nodes/:id":                 viewers,
	"GET ~/nodes/:id/at":              viewers,
	"GET ~/nodes/:id/confirm":         viewers,
	"GET ~/nodes/:id/downstream":      viewers,
	"GET ~/nodes/:id/endorse":         viewers,
	"GET ~/nodes/:id/reinstate":       viewers,
	"GET ~/nodes/:id/reject":          viewers,
	"GET ~/nodes/:id/replace":         viewers,
	"GET ~/nodes/:id/retract":         viewers,
	"GET ~/nodes/:id/rewire":          viewers,
	"GET ~/nodes/:id/upstream":        viewers,
	"GET ~/repair":                    viewers,
	"GET ~/review":                    viewers,
	"GET ~/review/:id":                viewers,
	"GET ~/settings":                  viewers,
	"GET ~/settings/agents":           viewers,
	"GET ~/settings/agents/:name":     viewers,
	"GET ~/settings/people":           viewers,
	"GET ~/settings/workspace":        viewers,
	"GET ~/sources":                   viewers,
	"GET ~/sources/-/change":          viewers,
	"GET ~/sources/:id":               viewers,
	"GET ~/standing-approvals":        viewers,
	"GET ~/standing-approvals/:id":    viewers,
	"GET ~/tools":                     viewers,
	"POST ~/settings/workspace/leave": viewers,

	"GET ~/inbox/new":                         members,
	"GET ~/inbox/speakers":                    members,
	"GET ~/memory/grounds":                    members,
	"GET ~/memory/new":                        members,
	"GET ~/memory/speakers":                   members,
	"GET ~/repair/recheck":                    members,
	"GET ~/review/all":                        members,
	"POST ~":                                  members,
	"POST ~/actions/:id/approve":              members,
	"POST ~/actions/:id/done":                 members,
	"POST ~/actions/:id/handled":              members,
	"POST ~/actions/:id/reject":               members,
	"POST ~/actions/:id/revoke":               members,
	"POST ~/follow-ups":                       members,
	"POST ~/inbox/:id/facts":                  members,
	"POST ~/inbox/:id/retry":                  members,
	"POST ~/inbox/new":                        members,
	"POST ~/inbox/retry":                      members,
	"POST ~/memory/new":                       members,
	"POST ~/nodes/:id/confirm":                members,
	"POST ~/nodes/:id/endorse":                members,
	"POST ~/nodes/:id/reinstate":              members,
	"POST ~/nodes/:id/reject":                 members,
	"POST ~/nodes/:id/replace":                members,
	"POST ~/nodes/:id/retract":                members,
	"POST ~/nodes/:id/rewire":                 members,
	"POST ~/repair/confirm":                   members,
	"POST ~/repair/undo":                      members,
	"POST ~/repair/recheck":                   members,
	"POST ~/review/:id":                       members,
	"POST ~/review/:id/open":                  members,
	"POST ~/review/all":                       members,
	"POST ~/review/assign":                    members,
	"POST ~/review/decide":                    members,
	"POST ~/review/snooze":                    members,
	"POST ~/review/undo":                      members,
	"POST ~/settings/agents/:name/quarantine": members,
	"POST ~/settings/agents/:name/restore":    members,
	"POST ~/sources/-/change":                 members,
	"POST ~/standing-approvals/:id/revoke":    members,

	"GET ~/recalls":                              viewers,
	"GET ~/recalls/live":                         viewers,
	"GET ~/recalls/:id":                          viewers,
	"GET ~/recalls/:id/dossier":                  viewers,
	"GET ~/recalls/:id/units.csv":                viewers,
	"GET ~/recalls/:id/things":                   viewers,
	"GET ~/recalls/:id/things/:thing":            viewers,
	"GET ~/recalls/:id/holds":                    viewers,
	"GET ~/recalls/:id/questions":                viewers,
	"GET ~/recalls/:id/notices":                  viewers,
	"GET ~/recalls/:id/notices/:thing":           viewers,
	"GET ~/recalls/new":                          members,
	"GET ~/recalls/suspects":                     members,
	"GET ~/recalls/:id/amend":                    members,
	"GET ~/recalls/:id/cancel":                   members,
	"GET ~/recalls/:id/close":                    members,
	"POST ~/recalls/new":                         members,
	"POST ~/recalls/:id/amend":                   members,
	"POST ~/recalls/:id/cancel":                  members,
	"POST ~/recalls/:id/close":                   members,
	"POST ~/recalls/:id/holds":                   members,
	"POST ~/recalls/:id/questions":               members,
	"POST ~/recalls/:id/things/:thing":           members,
	"POST ~/recalls/:id/things/:thing/hold":      members,
	"POST ~/recalls/:id/notices/:thing/add":      members,
	"POST ~/recalls/:id/notices/:thing/approve":  members,
	"POST ~/recalls/:id/notices/:thing/download": members,

	"GET ~/standing-approvals/new":           admins,
	"GET ~/nodes/:id/erase":                  admins,
	"GET ~/sources/:id/erase":                admins,
	"GET ~/things/:id/erase":                 admins,
	"GET ~/recalls/:id/erase":                admins,
	"POST ~/things/:id/erase":                admins,
	"POST ~/recalls/:id/erase":               admins,
	"POST ~/nodes/:id/erase":                 admins,
	"POST ~/sources/:id/erase":               admins,
	"POST ~/standing-approvals/new":          admins,
	"POST ~/settings":                        admins,
	"POST ~/settings/agents":                 admins,
	"POST ~/settings/agents/:name":           admins,
	"POST ~/settings/agents/:name/revoke":    admins,
	"POST ~/settings/invitations/:id/revoke": admins,
	"POST ~/settings/people":                 admins,
	"POST ~/settings/people/:id/remove":      admins,
	"POST ~/settings/people/:id/role":        admins,
	"POST ~/settings/workspace":              admins,
	"POST ~/settings/workspace/delete":       admins,

	"GET ^/actions/:id/check": apiReaders,
	"GET ^/events":            apiReaders,
	"GET ^/follow-ups":        apiReaders,
	"GET ^/ingest/:id":        apiReaders,
	"GET ^/nodes":             apiReaders,
	"GET ^/nodes/:id":         apiReaders,
	"GET ^/nodes/:id/impact":  apiReaders,
	"GET ^/nodes/:id/why":     apiReaders,
	"GET ^/overview":          apiReaders,
	"GET ^/repair-plan":       apiReaders,
	"GET ^/review":            apiReaders,
	"GET ^/review/:id":        apiReaders,
	"GET ^/settings":          apiReaders,
	"GET ^/sources":           apiReaders,

	"GET ^/standing-approvals":             apiReaders,
	"GET ^/standing-approvals/:id":         apiReaders,
	"POST ^/standing-approvals/:id/revoke": apiPeople,
	"POST ^/standing-approvals":            apiAdmins,
	"POST ^/things/:id/erase":              apiAdmins,
	"POST ^/recalls/:id/erase":             apiAdmins,
	"POST ^/nodes/:id/erase":               apiAdmins,
	"POST ^/sources/:id/erase":             apiAdmins,
	"POST ^/standing-approvals/replay":     apiAdmins,

	"POST ^/actions/:id/execute":    apiWriters,
	"POST ^/actions/:id/outcome":    apiWriters,
	"POST ^/guard":                  apiWriters,
	"POST ^/ingest":                 apiWriters,
	"POST ^/nodes":                  apiWriters,
	"POST ^/nodes/:id/resolve":      apiWriters,
	"POST ^/nodes/:id/supersede":    apiWriters,
	"POST ^/nodes/batch":            apiWriters,
	"POST ^/sources":                apiWriters,
	"POST ^/sources/:id/quarantine": apiWriters,
	"POST ^/sources/:id/restore":    apiWriters,
	"POST ^/sources/:id/trust":      apiWriters,

	"POST ^/actions/:id/approve": apiPeople,
	"POST ^/actions/:id/reject":  apiPeople,
	"POST ^/actions/:id/revoke":  apiPeople,
	"POST ^/follow-ups/handled":  apiPeople,
	"POST ^/nodes/:id/endorse":   apiPeople,
	"POST ^/review/:id":          apiPeople,

	"PATCH ^/settings": apiAdmins,

	"GET ^/packs":                                      apiReaders,
	"GET ^/recalls":                                    apiReaders,
	"GET ^/recalls/:id":                                apiReaders,
	"GET ^/recalls/:id/notices":                        apiReaders,
	"GET ^/recalls/:id/notices/:recipient_id":          apiReaders,
	"GET ^/recalls/:id/questions":                      apiReaders,
	"GET ^/things":                                     apiReaders,
	"GET ^/things/:id":                                 apiReaders,
	"POST ^/recalls/:id/hold":                          apiWriters,
	"POST ^/recalls/:id/notices/:recipient_id/add":     apiWriters,
	"POST ^/recalls":                                   apiPeople,
	"POST ^/recalls/preview":                           apiPeople,
	"POST ^/recalls/:id/amend":                         apiPeople,
	"POST ^/recalls/:id/answer":                        apiPeople,
	"POST ^/recalls/:id/cancel":                        apiPeople,
	"POST ^/recalls/:id/close":                         apiPeople,
	"POST ^/recalls/:id/lift":                          apiPeople,
	"POST ^/recalls/:id/notices/:recipient_id/approve": apiPeople,
	"DELETE /api/mcp/recalls/:id":                      agentsOnly,
	"GET /api/mcp/recalls/:id":                         agentsOnly,
	"POST /api/mcp/recalls/:id":                        agentsOnly,

	"POST /api/hooks/:type/:id":                 public,
	"POST ^/integrations":                       apiAdmins,
	"GET ~/settings/integrations":               viewers,
	"GET ~/settings/integrations/live":          viewers,
	"GET ~/settings/integrations/new":           admins,
	"GET ~/settings/integrations/:id":           admins,
	"GET ~/settings/integrations/:id/places":    admins,
	"POST ~/settings/integrations":              admins,
	"POST ~/settings/integrations/:id":          admins,
	"POST ~/settings/integrations/:id/archive":  admins,
	"POST ~/settings/integrations/:id/places":   admins,
	"POST ~/settings/integrations/:id/remove":   admins,
	"POST ~/settings/integrations/:id/secret":   admins,
	"POST ~/settings/integrations/:id/sync":     admins,
	"POST ~/settings/integrations/:id/test":     admins,
	"POST ~/settings/integrations/:id/unfollow": admins,

	"GET ~/recalls/import":              members,
	"GET ~/recalls/import/:id":          members,
	"GET ~/recalls/import/samples/:id":  viewers,
	"POST ~/recalls/import":             members,
	"POST ~/recalls/import/:id":         members,
	"POST ~/recalls/import/:id/discard": members,
	"POST ~/recalls/import/:id/files":   members,
	"POST ^/import":                     apiPeople,

	"DELETE /api/mcp": agentsOnly,

	"GET ~/settings/notifications":             viewers,
	"POST ~/settings/notifications":            admins,
	"POST ~/settings/notifications/:id/remove": admins,
	"POST ~/settings/notifications/:id/test":   admins,
	"GET /api/mcp":                             agentsOnly,
	"POST /api/mcp":                            agentsOnly,
}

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
