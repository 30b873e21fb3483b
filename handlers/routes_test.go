package handlers_test

import "net/http"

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
