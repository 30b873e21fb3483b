package slack_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/slack"
)

const secret, token = "signing", "bot"

var (
	users = map[string]string{
		"UANA":      `"team_id":"THOME","real_name":"Ana Ruiz","is_restricted":false`,
		"UBEN":      `"team_id":"THOME","real_name":"Ben"`,
		"UGRID":     `"team_id":"TSISTER","real_name":"Colleague","is_restricted":false,"enterprise_user":{"enterprise_id":"EHOME"}`,
		"UGUEST":    `"team_id":"THOME","real_name":"Guest","is_restricted":true`,
		"USINGLE":   `"team_id":"THOME","real_name":"Single","is_restricted":false,"is_ultra_restricted":true`,
		"UOUT":      `"team_id":"TAWAY","real_name":"Outsider","is_restricted":false,"is_stranger":false`,
		"UBOT":      `"team_id":"THOME","real_name":"Robot","is_restricted":false,"is_bot":true`,
		"USLACKBOT": `"team_id":"THOME","real_name":"Slackbot","is_restricted":false,"is_bot":false`,
		"ULEFT":     `"team_id":"THOME","name":"left","deleted":true`,
		"USLY":      `"team_id":"TAWAY","real_name":"Sly Fox. The price is $1."`,
	}
	channels = map[string]string{
		"CDEALS":   `"name":"deals"`,
		"CORG":     `"name":"org","is_shared":true,"is_org_shared":true`,
		"CSHARED":  `"name":"shared","is_ext_shared":true`,
		"CPENDING": `"name":"pending","is_pending_ext_shared":true`,
	}
	deals = connect.Place{ID: "CDEALS", Name: "#deals"}
)

// stored is a message in #deals: its stamp, its parent's if it is a reply, and the rest of its JSON.
type stored struct{ ts, thread, fields string }

// service stands in for Slack's Web API.
type service struct {
	*connecttest.Rig

	t   *testing.T
	url string
	now time.Time

	mu       sync.Mutex
	messages []stored
	// faults holds what happens to the coming calls of history and replies, "" being nothing.
	faults    []string
	refusal   string
	downloads int
}

func newService(t *testing.T) *service {
	s := &service{t: t, now: time.Unix(1_800_000_000, 0)}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.Rig = connecttest.New(
		t, slack.Connector{}, connect.Values{"secret": secret, "token": token, "api_url": server.URL + "/api"},
	)
	s.Now = func() time.Time { return s.now }
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer "+token {
		s.t.Errorf("%s came without the token", r.URL)
	}
	method, isCall := strings.CutPrefix(r.URL.Path, "/api/")
	if !isCall {
		s.serveFile(w, r)
		return
	}
	var fault string
	if (method == "conversations.history" || method == "conversations.replies") && len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	switch fault {
	case "throttle":
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	case "outage":
		w.WriteHeader(http.StatusBadGateway)
	case "cut":
		_, _ = io.WriteString(w, `{"ok":true,"messages":[{"ts`)
	case "empty":
		cursor := strconv.Quote(r.FormValue("cursor"))
		//nolint:gosec // No browser reads it.
		_, _ = io.WriteString(w, `{"ok":true,"messages":[],"response_metadata":{"next_cursor":`+cursor+`}}`)
	default:
		fields, refusal := s.answer(method, r)
		refusal = cmp.Or(s.refusal, fault, refusal)
		if refusal != "" {
			fields = `"error":"` + refusal + `"`
		}
		_, _ = fmt.Fprintf(w, `{"ok":%t,%s}`, refusal == "", fields) //nolint:gosec // No browser reads it.
	}
}

func (s *service) serveFile(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/files/locked":
		http.Redirect(w, r, "/signin", http.StatusFound)
	case "/signin":
		_, _ = io.WriteString(w, "<html>Sign in</html>")
	case "/files/large":
		s.downloads++
		_, _ = w.Write(make([]byte, connect.MaxAnswer/2))
	default:
		s.downloads++
		_, _ = io.WriteString(w, "Net 30")
	}
}

func (s *service) answer(method string, r *http.Request) (fields, refusal string) {
	record := func(name string, all map[string]string) (string, string) {
		if id := r.FormValue(name); all[id] != "" {
			return fmt.Sprintf(`%q:{"id":%q,%s}`, name, id, all[id]), ""
		}
		return "", name + "_not_found"
	}
	switch method {
	case "auth.test":
		return `"team_id":"THOME","enterprise_id":"EHOME","team":"Acme","url":"https://acme.slack.example/"`, ""
	case "users.info":
		return record("user", users)
	case "conversations.info":
		return record("channel", channels)
	case "files.info":
		return record(
			"file",
			map[string]string{
				"FSTUB": `"name":"stub.txt","user":"UANA","mode":"hosted","url_private":"` + s.url + `/files/stub"`,
			},
		)
	case "users.conversations":
		if r.FormValue("cursor") == "" {
			return `"channels":[{"id":"CDEALS","name":"deals"}],"response_metadata":{"next_cursor":"more"}`, ""
		}
		return `"channels":[{"id":"CORG","name":"org"}],"response_metadata":{"next_cursor":""}`, ""
	}
	if r.FormValue("channel") != deals.ID {
		return "", "not_in_channel"
	}
	return s.page(r)
}

// page gives three at most, whatever was asked for: history newest first, and a thread oldest first with its parent on every page.
func (s *service) page(r *http.Request) (fields, refusal string) {
	parent, cursor := r.FormValue("ts"), r.FormValue("cursor")
	all := slices.SortedFunc(slices.Values(s.messages), func(a, b stored) int { return cmp.Compare(a.ts, b.ts) })
	if parent == "" {
		slices.Reverse(all)
	}
	var head, items []string
	var next string
	for _, m := range all {
		replies := len(slices.DeleteFunc(slices.Clone(all), func(other stored) bool { return other.thread != m.ts }))
		item := fmt.Sprintf(
			`{"type":"message","ts":%q,"thread_ts":%q,"reply_count":%d,%s}`, m.ts, m.thread, replies, m.fields,
		)
		switch {
		case m.ts == parent:
			head = []string{item}
		case m.thread != parent, parent != "" && m.ts < cursor:
		case parent == "" && (m.ts <= r.FormValue("oldest") || m.ts >= r.FormValue("latest") || cursor != "" && m.ts > cursor):
		case len(items) < 3:
			items = append(items, item)
		default:
			next = cmp.Or(next, m.ts)
		}
	}
	return fmt.Sprintf(
		`"messages":[%s],"response_metadata":{"next_cursor":%q}`, strings.Join(append(head, items...), ","), next,
	), ""
}

// say adds a message from a while ago, and returns its stamp.
func (s *service) say(ago time.Duration, thread, fields string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	ts := fmt.Sprintf("%d.000100", s.now.Add(-ago).Unix())
	s.messages = append(s.messages, stored{ts, thread, fields})
	return ts
}

func signed(key string, at time.Time, body string) http.Header {
	sent := strconv.FormatInt(at.Unix(), 10)
	return http.Header{
		"X-Slack-Request-Timestamp": {sent},
		"X-Slack-Signature":         {"v0=" + connecttest.HexSignature(key, "v0:"+sent+":"+body)},
	}
}

// event delivers a message event. Its fields may name the channel and the stamp again.
func (s *service) event(fields string, envelope ...string) connect.Batch {
	s.t.Helper()
	body := fmt.Sprintf(
		`{"type":"event_callback","team_id":"THOME",%s"event":{"type":"message","channel":"CDEALS","ts":"1799999000.000200",%s}}`,
		strings.Join(envelope, ""),
		fields,
	)
	_, batch, err := s.Deliver(signed(secret, s.now, body), []byte(body))
	require.NoError(s.t, err)
	return batch
}

func (s *service) lines(fields string, envelope ...string) []string {
	s.t.Helper()
	return connecttest.Lines(s.event(fields, envelope...).Messages)
}
