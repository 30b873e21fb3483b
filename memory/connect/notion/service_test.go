package notion

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

var start = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// thing is a page, a database's row or a block.
type thing struct {
	id, parent, kind, text string
	creator, editor        string
	created, edited        int
	trashed                bool
}

func words(text string) string { return fmt.Sprintf(`[{"plain_text":%q}]`, text) }

// service is a stand-in for Notion. It gives two entries a page, and stops a query of rows after three.
type service struct {
	sync.Mutex

	things []*thing
	// faults answers the requests with these numbers with these statuses.
	faults map[int]int
	asked  []string
	// noUserInformation is a connection that lacks the capability.
	noUserInformation bool
}

func (s *service) find(id string) *thing {
	if at := slices.IndexFunc(s.things, func(t *thing) bool { return t.id == id }); at >= 0 {
		return s.things[at]
	}
	return nil
}

func (s *service) within(id string) (inside []*thing) {
	for _, t := range s.things {
		if t.parent == id && !t.trashed {
			inside = append(inside, t)
		}
	}
	return inside
}

func (s *service) common(t *thing) string {
	at := func(minutes int) string { return start.Add(time.Duration(minutes) * time.Minute).Format(time.RFC3339) }
	parent := fmt.Sprintf(`{"page_id":%q}`, t.parent)
	if t.kind == "row" {
		parent = fmt.Sprintf(`{"data_source_id":%q}`, t.parent)
	}
	return fmt.Sprintf(
		`"id":%q,"created_time":%q,"last_edited_time":%q,"created_by":{"id":%q},"last_edited_by":{"id":%q},"in_trash":%t,"parent":%s`,
		t.id,
		at(t.created),
		at(max(t.created, t.edited)),
		t.creator,
		t.editor,
		t.trashed,
		parent,
	)
}

func (s *service) page(t *thing) string {
	properties := `"Name":{"type":"title","title":` + words(t.id) + `}`
	if t.kind == "row" {
		properties += `,"Price":{"type":"number","number":` + t.text + `},"Owner":{"type":"select","select":null}`
	}
	return fmt.Sprintf(
		`{"object":"page",%s,"url":"https://notion.example/%s","properties":{%s}}`, s.common(t), t.id, properties,
	)
}

func (s *service) block(t *thing) string {
	var cells []string
	for cell := range strings.SplitSeq(t.text, "|") {
		cells = append(cells, words(cell))
	}
	return fmt.Sprintf(
		`{"object":"block",%s,"type":%q,"has_children":%t,%[2]q:{"rich_text":%[4]s,"cells":[%s],"has_column_header":%t}}`,
		s.common(t), t.kind, len(s.within(t.id)) > 0, words(t.text), strings.Join(cells, ","), t.kind == "table",
	)
}

func listOf(entries []string, cursor, status string) string {
	from, _ := strconv.Atoi(cursor)
	next := "null"
	if from+2 < len(entries) {
		next = fmt.Sprintf(`"%d"`, from+2)
	}
	return fmt.Sprintf(
		`{"results":[%s],"next_cursor":%s,"request_status":{"type":%q}}`,
		strings.Join(entries[from:min(from+2, len(entries))], ","), next, status,
	)
}

func each(things []*thing, render func(*thing) string) (entries []string) {
	for _, t := range things {
		entries = append(entries, render(t))
	}
	return entries
}

func (s *service) answer(r *http.Request) string {
	var query struct {
		paging

		Query  string `json:"query"`
		Filter *struct {
			rowFilter
			searchFilter
		} `json:"filter"`
	}
	if r.Method == http.MethodPost && json.UnmarshalRead(r.Body, &query) != nil {
		return ""
	}
	path := strings.Split(r.URL.Path+"//", "/")[1:]
	found := s.find(path[1])
	switch kind := path[0] + "/" + path[2]; {
	case r.URL.Path == "/users":
		users := []string{
			`{"id":"ana","type":"person","name":"Ana"}`,
			`{"id":"bot","type":"bot","name":"Sync"}`,
			`{"id":"bo","type":"person","name":"Bo"}`,
		}
		return listOf(users, r.FormValue("start_cursor"), "")
	case path[0] == "users":
		return map[string]string{"me": `{"name":"Stale"}`, "guest": `{"type":"person","name":"Guest"}`}[path[1]]
	case path[0] == "search":
		if query.Filter.Value == "data_source" {
			return listOf([]string{`{"object":"data_source","id":"prices","title":` + words("Prices") + `}`}, query.Cursor, "")
		}
		pages := slices.DeleteFunc(slices.Clone(s.things), func(t *thing) bool {
			return t.kind != "child_page" && t.kind != "row" || !strings.Contains(t.id, query.Query)
		})
		return listOf(each(pages, s.page), query.Cursor, "")
	case kind == "data_sources/query":
		rows := slices.DeleteFunc(s.within(path[1]), func(row *thing) bool {
			return query.Filter != nil &&
				start.Add(time.Duration(row.created)*time.Minute).Before(query.Filter.Created.OnOrAfter)
		})
		return listOf(
			each(rows[:min(3, len(rows))], s.page), query.Cursor, map[bool]string{true: "incomplete"}[len(rows) > 3],
		)
	case found == nil:
		return ""
	case kind == "pages/":
		return s.page(found)
	case kind == "databases/":
		return `{"data_sources":[{"id":"prices"}]}`
	case kind == "blocks/children":
		return listOf(each(s.within(found.id), s.block), r.FormValue("start_cursor"), "")
	default:
		return s.block(found)
	}
}

func newService(t *testing.T, things ...*thing) (*service, *connecttest.Rig) {
	t.Helper()
	s := &service{things: things}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		assert.Equal(t, version, r.Header.Get("Notion-Version"))
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		s.asked = append(s.asked, r.URL.Path)
		switch body := s.answer(r); {
		case s.faults[len(s.asked)] != 0:
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(s.faults[len(s.asked)])
		case s.noUserInformation && r.URL.Path == "/users":
			w.WriteHeader(http.StatusForbidden)
		case body == "":
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = w.Write([]byte(body)) //nolint:gosec // It is JSON, for the test's own client.
		}
	}))
	t.Cleanup(server.Close)
	rig := connecttest.New(
		t, Connector{}, connect.Values{apiField: server.URL, tokenField: "token", connect.SecretField: "secret"},
	)
	rig.Now = func() time.Time { return start.Add(time.Hour) }
	return s, rig
}
