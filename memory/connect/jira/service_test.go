package jira

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

const (
	ana      = `{"accountId":"a1","accountType":"atlassian","displayName":"Ana"}`
	bo       = `{"accountId":"b2","accountType":"atlassian","displayName":"Bo"}`
	customer = `{"accountId":"qm:c3","accountType":"customer","displayName":"Customer"}`
	app      = `{"accountId":"d4","accountType":"app","displayName":"Automation"}`
	// untyped is Ana as some deliveries give her.
	untyped = `{"accountId":"a1","displayName":"Ana"}`
	ops     = `{"id":"10000","key":"OPS","name":"Operations","projectTypeKey":"software"}`
	// buyer is a portal's customer with an ordinary account.
	buyer = `{"accountId":"e5","accountType":"atlassian","displayName":"Buyer"}`
)

var start = time.Date(2027, 1, 4, 9, 0, 0, 0, time.FixedZone("", 3600))

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

func stamp(n int) string { return minute(n).Format(`"2006-01-02T15:04:05.000-0700"`) }

func adf(text string) string {
	return `{"type":"doc","version":1,"content":[{"type":"paragraph","content":[{"type":"text","text":"` + text + `"}]}]}`
}

func commentJSON(id int, author, editor, text string, edited int) string {
	return fmt.Sprintf(
		`{"id":"%d","author":%s,"updateAuthor":%s,"body":%s,"created":%s,"updated":%s}`, id, author, editor, adf(text),
		stamp(0), stamp(edited),
	)
}

func editJSON(by, field string, at int) string {
	return fmt.Sprintf(`{"author":%s,"created":%s,"items":[{"field":%q}]}`, by, stamp(at), field)
}

type storedIssue struct {
	id, updated          int
	creator, text, extra string
	comments, history    []string
}

// perPage is how much of any list the service gives at once, whatever was asked.
const perPage = 2

func part(entries []string, from int) string {
	return "[" + strings.Join(entries[min(from, len(entries)):min(from+perPage, len(entries))], ",") + "]"
}

func (i storedIssue) json() string {
	return fmt.Sprintf(
		`{"id":"%d","key":"OPS-%[1]d","fields":{"summary":"Ticket %[1]d","description":%s,"project":%s,"creator":%s,"created":%s,"updated":%s,
		"comment":{"total":%d,"comments":%s}%s},"changelog":{"total":%d,"histories":%s}}`,
		i.id,
		adf(i.text),
		ops,
		i.creator,
		stamp(0),
		stamp(i.updated),
		len(i.comments),
		part(i.comments, 0),
		i.extra,
		len(i.history),
		part(i.history, 0),
	)
}

// service is a stand-in for Jira Cloud, whose issues are in the order of their last update.
type service struct {
	sync.Mutex

	issues []storedIssue
	// faults answers the requests with these numbers with these statuses.
	faults   map[int]int
	requests int
	// expired makes it refuse the next page token that it is given.
	expired bool
}

func newService(t *testing.T, values connect.Values, issues ...storedIssue) (*service, *connecttest.Rig) {
	t.Helper()
	s, routes := &service{issues: issues}, http.NewServeMux()
	handle := func(path string, answer func(*http.Request) (body string)) {
		routes.HandleFunc("GET /rest/api/3"+path, func(w http.ResponseWriter, r *http.Request) {
			s.Lock()
			defer s.Unlock()
			s.requests++
			_, token, _ := r.BasicAuth()
			body, status := answer(r), s.faults[s.requests]
			switch {
			case status != 0:
				w.Header().Set("Retry-After", "7")
			case token != "good" && path == "/search/jql":
				body, status = `{"issues":[],"isLast":true}`, http.StatusOK
			case token != "good":
				status = http.StatusUnauthorized
			case s.expired && r.FormValue("nextPageToken") != "":
				s.expired, status = false, http.StatusBadRequest
			case body == "":
				status = http.StatusNotFound
			default:
				status = http.StatusOK
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body)) //nolint:gosec // It is JSON, for the test's own client.
		})
	}
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	ofIssue := func(answer func(storedIssue, *http.Request) string) func(*http.Request) string {
		return func(r *http.Request) string {
			for _, stored := range s.issues {
				if stored.id == number(r.PathValue("id")) {
					return answer(stored, r)
				}
			}
			return ""
		}
	}
	handle("/myself", func(*http.Request) string { return ana })
	handle("/user", func(r *http.Request) string {
		assert.Equal(t, "applicationRoles", r.FormValue("expand"))
		licences, known := map[string]int{"a1": 1, "b2": 2, "e5": 0}[r.FormValue("accountId")]
		if !known {
			return ""
		}
		return fmt.Sprintf(`{"accountType":"atlassian","applicationRoles":{"size":%d}}`, licences)
	})
	handle("/issue/{id}/comment/{comment}", ofIssue(func(i storedIssue, r *http.Request) string {
		for _, comment := range i.comments {
			if strings.HasPrefix(comment, `{"id":"`+r.PathValue("comment")+`"`) {
				return comment
			}
		}
		return ""
	}))
	handle("/project/search", func(r *http.Request) string {
		from := number(r.FormValue("startAt"))
		return fmt.Sprintf(
			`{"isLast":%t,"values":%s}`, from > 0,
			part([]string{ops, `{"id":"2","key":"B"}`, `{"id":"3","key":"C"}`}, from),
		)
	})
	handle("/issue/{id}", ofIssue(func(i storedIssue, _ *http.Request) string { return i.json() }))
	handle("/issue/{id}/comment", ofIssue(func(i storedIssue, r *http.Request) string {
		return fmt.Sprintf(`{"total":%d,"comments":%s}`, len(i.comments), part(i.comments, number(r.FormValue("startAt"))))
	}))
	handle("/issue/{id}/changelog", ofIssue(func(i storedIssue, r *http.Request) string {
		return fmt.Sprintf(`{"total":%d,"values":%s}`, len(i.history), part(i.history, number(r.FormValue("startAt"))))
	}))
	handle("/search/jql", func(r *http.Request) string {
		pattern := regexp.MustCompile(`^project = 10000 AND updated >= (\d+) ORDER BY updated ASC$`)
		since := pattern.FindStringSubmatch(r.FormValue("jql"))
		if !assert.NotNil(t, since, r.FormValue("jql")) || !assert.Contains(t, r.FormValue("fields"), "description") {
			return ""
		}
		var found []string
		for _, stored := range s.issues {
			if minute(stored.updated).UnixMilli() >= int64(number(since[1])) {
				found = append(found, stored.json())
			}
		}
		from, next := number(r.FormValue("nextPageToken")), "null"
		if from+perPage < len(found) {
			next = fmt.Sprintf(`"%d"`, from+perPage)
		}
		return `{"issues":` + part(found, from) + `,"nextPageToken":` + next + `}`
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	given := connect.Values{
		connect.SecretField: "secret",
		siteField:           server.URL,
		emailField:          "ana@example.com",
		tokenField:          "good",
	}
	for name, value := range values {
		given[name] = value
	}
	return s, connecttest.New(t, Connector{}, given)
}
