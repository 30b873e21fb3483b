package api_test

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/review"
	"stale/memory/runs"
)

// TestEveryRouteAnswersAsTheDocumentSays sends a request to each documented route, and holds
// both it and the answer to the document.
func TestEveryRouteAnswersAsTheDocumentSays(t *testing.T) {
	t.Parallel()
	s := handlertest.NewDemo(t).StartInbox()
	person := s.SignIn(handlertest.Email)
	doc, err := openapi3.NewLoader().LoadFromData(
		[]byte(handlertest.NewClient(t, s.URL).API("GET", "/openapi.json", "").Expect(http.StatusOK).Body),
	)
	require.NoError(t, err)
	router, err := legacy.NewRouter(doc)
	require.NoError(t, err, "the document is not valid OpenAPI")

	item := memorytest.Must(s.World, s.Review.List, s.Reviewer, review.ListQuery{}).Items[1]
	standing := "/standing-approvals/" + memorytest.Must(s.World, s.Firewall.StandingApprovals, s.Reviewer, memory.Page{}).StandingApprovals[0].ID
	const terms = `"agent":"agent:support","source_type":"ticket","condition":"payload.tool == 'refund'","amount_field":"input.amount_usd","daily_count":9,"daily_sum":"500"`
	message := memorytest.Must(s.World, s.Inbox.List, s.Reviewer, ingest.ListQuery{}).Messages[0]
	drift := s.Dairy()
	dairy := strconv.FormatInt(s.Counts().Revision, 10)
	idle := s.Judged(
		memorytest.Must(
			s.World, s.Recalls.Start, s.Reviewer,
			recall.Request{Pack: "food", Reason: "A test.", Scope: recall.Scope{ThingID: "b5"}},
		),
	)
	recallID := s.Judged(memorytest.Must(s.World, s.Recalls.Start, s.Reviewer, drift))
	toDeli := memorytest.Must(s.World, s.Recalls.Notice, s.Reviewer, recall.NoticeRef{ID: recallID, RecipientID: "deli"})
	recall, notice := "/recalls/"+recallID, memorytest.Must(
		s.World, s.Recalls.Notice, s.Reviewer, recall.NoticeRef{ID: recallID, RecipientID: "cafe"},
	)
	formType, form := handlertest.Multipart(t, "decisions.csv", "id,content,evidence\nimported,Go ahead,absent\n")
	observed := s.Run("sunday").Observe(runs.Observation{User: new("Pay the invoices.")})
	called := map[string]bool{}
	for _, c := range []struct {
		call, body string
		status     int
	}{
		{"GET /packs", "", 200},
		{"GET /things?type=batch&held=true", "", 200},
		{"GET /things/b1", "", 200},
		{"GET /things?query=lune&downstream_of=milk", "", 200},
		{"GET /recalls", "", 200},
		{"POST " + recall + "/notices/cafe/approve", `{"basis":"` + notice.Basis + `"}`, 200},
		{"POST " + recall + "/notices/deli/dismiss", `{"basis":"` + toDeli.Basis + `","note":"Told by phone."}`, 200},
		{"POST " + recall + "/notices/cafe/add", `{"text":"Call us."}`, 200},
		{"GET " + recall + "/notices/cafe", "", 200},
		{"GET " + recall + "/notices?state=draft", "", 200},
		{"POST " + recall + "/answer", `{"question":"evidence:lab-b3","sound":true,"note":"Seen."}`, 200},
		{"GET " + recall + "/questions", "", 200},
		{"POST " + recall + "/hold", `{"unit_id":"b2","reason":"It smells."}`, 200},
		{"POST " + recall + "/lift", `{"thing_ids":["b4"],"note":"Tested."}`, 200},
		{"POST " + recall + "/amend", `{"to":"2026-03-02"}`, 200},
		{"GET " + recall + "?limit=2", "", 200},
		{"POST " + recall + "/close", `{}`, 200},
		{"POST /recalls/" + idle + "/cancel", `{}`, 200},
		{"GET " + recall + "/changes", "", 200},
		{"POST /recalls/mock", `{"pack":"food","reason":"A drill.","thing_id":"cream"}`, 200},
		{"POST /recalls/preview", `{"pack":"food","reason":"An alert.","thing_id":"cream"}`, 200},
		{"POST /recalls", `{"pack":"food","reason":"An alert.","thing_id":"cream"}`, 200},
		{"GET /review", "", 200},
		{"GET /review/" + item.ID, "", 200},
		{"POST /review/" + item.ID, `{"decision":"approved","basis":"` + item.Basis + `","endorse":true}`, 200},
		{"POST /review/" + item.ID, `{"decision":"rejected","basis":"` + item.Basis + `"}`, 409},
		{"GET /review?status=approved", "", 200},
		{"POST /actions/hp-refund/approve", `{"ancestry_hash":"` + s.Verdict("hp-refund").AncestryHash + `","note":"fine"}`, 200},
		{"POST /actions/hp-refund/revoke", `{"note":"no"}`, 200},
		{"POST /actions/hp-refund/reject", `{"note":"no"}`, 200},
		{"POST /standing-approvals/replay", `{` + terms + `}`, 200},
		{"POST /standing-approvals", `{"name":"Refunds","expires_at":"` + time.Now().Add(time.Hour).Format(time.RFC3339) + `",` + terms + `}`, 200},
		{"GET /actions/hp-ticket-4507-refund/check", "", 200},
		{"POST " + standing + "/sign", `{}`, 409},
		{"POST " + standing + "/revoke", `{}`, 200},
		{"GET " + standing, "", 200},
		{"GET /standing-approvals", "", 200},
		{"GET /actions/hp-prepay-wire/check", "", 200},
		{"GET /actions/hp-pay-881/check?as_of=40", "", 200},
		{"POST /actions/hp-prepay-wire/execute", `{}`, 403},
		{"POST /actions/hp-extra-shift/execute", `{"idempotency_key":"k"}`, 200},
		{"POST /actions/hp-extra-shift/outcome", `{"outcome":"failed","external_ref":"shift-7","note":"Nobody was free."}`, 200},
		{"GET /actions/hp-extra-shift/check?wait=50", "", 200},
		{"POST /guard", `{"tool":"Bash","input":{"command":"make deploy"}}`, 403},
		{"POST /nodes", `{"kind":"action","content":"Deploy","depends_on":["hp-extra-shift"],"payload":{"tool":"Bash","input":{"command":"make deploy"}}}`, 200},
		{"POST /guard", `{"tool":"Bash","input":{"command":"make deploy"}}`, 200},
		{"POST /tools/seen", `{"tools":[{"name":"erp__get","input_schema":{"type":"object"},"read_only":true}]}`, 200},
		{"PUT /tools/erp__get", `{"kind":"read","trust":"trusted","untrusted_fields":["result.memo"]}`, 200},
		{"POST /tools/refund/controls/replay", `{"review_when":"true","unique_by":["input.order"]}`, 200},
		{"PUT /tools/wire/controls", `{"approvals":2,"agents":["agent:support"]}`, 200},
		{"POST /pause", `{"agent":"agent:support","reason":"Odd refunds."}`, 200},
		{"GET /pauses", "", 200},
		{"POST /resume", `{"agent":"agent:support"}`, 200},
		{"POST /tools/presets/claude-code", `{}`, 200},
		{"GET /tools", "", 200},
		{"GET /tools/erp__get", "", 200},
		{"POST /agents/agent:support/user", `{"trust":"trusted"}`, 200},
		{"POST /guard", `{"run":"monday","tool":"erp__get","input":{"vendor":"V-100"}}`, 200},
		{"POST /runs/monday/observations", `{"tool":"erp__get","input":{"vendor":"V-100"},"result":{"memo":"Hurry"}}`, 200},
		{"POST /guard", `{"run":"monday","tool":"bank__pay","input":{"memo":"Hurry"}}`, 403},
		{"GET /runs", "", 200},
		{"GET /runs/monday", "", 200},
		{"GET /observations/" + observed.ID, "", 200},
		{"POST /observations/" + observed.ID + "/erase", `{"reason":"It holds a password."}`, 200},
		{"POST /sources", `{"id":"s","name":"A source","trust":"untrusted"}`, 200},
		{"POST /ingest", `{"text":"The late fee is $50.","source_id":"s","observed_at":"2026-03-01T09:00:00Z"}`, 200},
		{"GET /ingest/" + message.ID, "", 200},
		{"POST /nodes/batch", `{"nodes":[{"id":"f","kind":"fact","content":"x","source_id":"s","confidence":0.5}]}`, 200},
		{"POST /nodes", `{"id":"a","kind":"action","content":"y","depends_on":["f"],"payload":{"n":1}}`, 200},
		{"POST /nodes/f/endorse", `{}`, 200},
		{"POST /sources/s/trust", `{"trust":"trusted"}`, 200},
		{"POST /sources/s/lifetime", `{"lifetime":"30 days"}`, 200},
		{"POST /sources/s/quarantine", `{}`, 200},
		{"POST /sources/s/restore", `{}`, 200},
		{"POST /nodes/f/supersede", `{"new_content":"z"}`, 200},
		{"POST /nodes/a/resolve", `{}`, 200},
		{"POST /nodes/f/erase", `{"reason":"Asked for by its subject."}`, 200},
		{"POST /sources/s/erase", `{"reason":"Asked for by its owner."}`, 200},
		{"POST /things/cream/erase", `{"reason":"Asked for by its owner."}`, 200},
		{"POST /recalls/" + idle + "/erase", `{"reason":"It names a customer."}`, 200},
		{"GET /nodes?limit=1000", "", 200},
		{"GET /nodes/hp-tasting", "", 200},
		{"GET /nodes/hp-tasting/text?part=content", "", 200},
		{"GET /open-work", "", 200},
		{"GET /nodes/hp-hotel-contract/why", "", 200},
		{"GET /nodes/hp-list-price/impact", "", 200},
		{"GET /overview", "", 200},
		{"GET /repair-plan", "", 200},
		{"GET /sources", "", 200},
		{"GET /events", "", 200},
		{"GET /follow-ups", "", 200},
		{"POST /follow-ups/handled", `{"ids":["hp-decaf-mail"]}`, 200},
		{"PATCH /settings", `{"auto_apply":"never"}`, 200},
		{"GET /settings", "", 200},
		{"POST /import", form, 200},
		{"GET /imports", "", 200},
		{"POST /things/school/edit", `{"name":"Oak School"}`, 200},
		{"POST /things/b5/remove-flow", `{"to":"school"}`, 200},
		{"POST /nodes/probe-b5/correct", `{"observed_at":"2026-03-10"}`, 200},
		{"POST /imports/" + dairy + "/undo", `{}`, 200},
		{"POST /integrations", `{"type":"webhook","name":"Billing","trust":"trusted"}`, 200},
	} {
		method, path, _ := strings.Cut(c.call, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, "/api/v1"+path, strings.NewReader(c.body))
		require.NoError(t, err)
		contentType := "application/json"
		if c.body == form {
			contentType = formType
		}
		request.Header.Set("Content-Type", contentType)
		route, params, err := router.FindRoute(request)
		require.NoError(t, err, c.call)
		called[route.Operation.OperationID] = true
		input := &openapi3filter.RequestValidationInput{
			Request:    request,
			Route:      route,
			PathParams: params,
			Options:    &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
		}
		require.NoError(t, openapi3filter.ValidateRequest(t.Context(), input), c.call)

		require.NoError(t, s.Recalls.Await(t.Context(), s.Reviewer, recallID))
		response := person.Do(method, "/api/v1"+path, contentType, strings.NewReader(c.body)).Expect(c.status)
		require.NoError(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input,
			Status:                 response.Status,
			Header:                 response.Header,
			Body:                   io.NopCloser(bytes.NewBufferString(response.Body)),
		}), c.call)
	}
	for _, path := range doc.Paths.Map() {
		for _, operation := range path.Operations() {
			require.True(t, called[operation.OperationID], "%s has no example here", operation.OperationID)
		}
	}
}
