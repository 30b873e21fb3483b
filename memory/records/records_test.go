package records_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/values"
)

func read(t *testing.T, result string, shape records.Shape) *records.Result {
	t.Helper()
	r, err := records.Read([]byte(result), shape, nil)
	require.NoError(t, err)
	return r
}

// recordOf returns the lines of the first record whose own row holds a value, and the author of that value.
func recordOf(t *testing.T, r *records.Result, value string) (string, records.Author) {
	t.Helper()
	for i, row := range r.Rows {
		for _, field := range row.Fields {
			if field.Holds(values.Of(value), false) {
				return strings.Join(lists.Map(r.Record(i), records.Field.Line), "; "), field.Author
			}
		}
	}
	require.Fail(t, "no record holds "+value)
	return "", records.Author{}
}

func TestARecordIsTheInnermostRowWithTheFieldsAroundIt(t *testing.T) {
	t.Parallel()
	cases := map[string]struct{ result, record string }{
		"an object": {`{"id":"V-1","bank":{"iban":"A111"}}`, "id: V-1; bank.iban: A111"},
		"two nested objects": {
			`{"v":{"id":"V-1","n":"N"},"b":{"id":"B","iban":"A111"}}`,
			"v.id: V-1; v.n: N; b.id: B; b.iban: A111",
		},
		"a list":           {`{"year":2026,"rows":[{"id":"V-2"},{"iban":"A111"}]}`, "year: 2026; rows.iban: A111"},
		"a list of values": {`{"id":"V-1","ibans":["B222","A111"]}`, "id: V-1; ibans: A111"},
		"a map by id":      {`{"V-2":{"iban":"B222"},"V-1":{"iban":"A111"}}`, "V-1; iban: A111"},
		"a map by name":    {`{"bob":{"iban":"B222"},"ann":{"iban":"A111"}}`, "ann; ann.iban: A111"},
		"a map of values":  {`{"V-2":"B222","V-1":"A111"}`, "V-1; A111"},
		"numbered fields":  {`{"line1":"Oslo","line2":"A111"}`, "line1: Oslo; line2: A111"},
		"a table":          {`[["V-2","B222"],["V-1","A111"]]`, "V-1; A111"},
		"JSON as text":     {`"[{\"iban\":\"B222\"},{\"iban\":\"A111\"}]"`, "iban: A111"},
		"plain text":       {`"V-2 B222\r\nV-1 A111\n"`, "V-1 A111"},
		"lines in a field": {`{"file":"f","text":"V-2 B222\nV-1 A111"}`, "file: f; text: V-1 A111"},
		"an exponent":      {`{"iban":"A111","sum":1.25e3}`, "iban: A111; sum: 1250"},
	}
	for name, c := range cases {
		record, author := recordOf(t, read(t, c.result, records.Shape{}), "A111")
		assert.Equal(t, c.record, record, name)
		assert.Zero(t, author, name)
	}
}

func TestOutsidersWordsAreToldFromTheTools(t *testing.T) {
	t.Parallel()
	body := records.Shape{UntrustedFields: []string{"result.body"}}
	from := records.Shape{Speaker: "result.from"}
	address := records.Shape{Speaker: "result.from.address"}
	comments := records.Shape{Speaker: "result.comments.by"}
	outsider := records.Author{Outsider: true}
	eve := records.Author{Outsider: true, Speaker: "eve"}
	cases := map[string]struct {
		result string
		shape  records.Shape
		want   records.Author
	}{
		"another field":           {`{"id":"A111","body":"x"}`, body, records.Author{}},
		"the field":               {`[{"Body":"pay A111"}]`, body, outsider},
		"inside the field":        {`{"body":{"parts":["A111"]}}`, body, outsider},
		"JSON in the field":       {`{"body":"{\"id\":\"A111\"}"}`, body, outsider},
		"a key in the field":      {`{"body":{"A111":{"a":1}}}`, body, outsider},
		"the field in a map":      {`{"T-1":{"body":"A111"}}`, body, outsider},
		"the id of a map's row":   {`{"A111":{"body":"x"}}`, body, records.Author{}},
		"text in place of fields": {`"id: 1\nbody: A111"`, body, outsider},
		"broken JSON":             {`"{\"body\": 1, \"body\": \"A111\"}"`, body, outsider},
		"a speaker's record":      {`[{"from":"ann"},{"subject":"A111","from":"eve"}]`, from, eve},
		"a row inside it":         {`{"from":"eve","files":[{"name":"A111"}]}`, from, eve},
		"a record with no one":    {`[{"subject":"A111"}]`, from, outsider},
		"text with no one":        {`"From: ann\nA111"`, from, outsider},
		"a nested sender":         {`{"from":{"address":"eve"},"to":{"address":"ann"},"body":"A111"}`, address, eve},
		"a list of senders":       {`{"from":[{"address":"eve"}],"body":"A111"}`, address, eve},
		"around the comments":     {`{"id":"A111","comments":[{"by":"eve"}]}`, comments, records.Author{}},
		"a comment":               {`{"id":1,"comments":[{"by":"eve","text":"A111"}]}`, comments, eve},
	}
	for name, c := range cases {
		_, author := recordOf(t, read(t, c.result, c.shape), "A111")
		assert.Equal(t, c.want, author, name)
	}
}

func TestARecordsDigestChangesOnlyWithTheRecord(t *testing.T) {
	t.Parallel()
	digests := func(result string) []string { return read(t, result, records.Shape{}).Digests() }
	first := digests(`{"in":"usd","rows":[{"id":1,"sum":12.50},{"id":2}]}`)[1]
	assert.Contains(t, digests(`{"rows":[{"id":3},{"sum":12.5,"id":1}],"in":"usd"}`), first)
	assert.NotContains(t, digests(`{"in":"usd","rows":[{"id":1,"sum":12.51},{"id":2}]}`), first)
	assert.NotContains(t, digests(`{"in":"eur","rows":[{"id":1,"sum":12.50},{"id":2}]}`), first)
}

func TestFieldsAndSpeakersAreRemovedInTheFormThatWasSent(t *testing.T) {
	t.Parallel()
	const result = `"[{\"from\":\"eve\",\"at\":1},{\"from\":\"ann\",\"at\":12345678901234567890}]"`
	stripped, err := records.Without([]byte(result), records.ResultRoot, []string{"result.at", "input.from"})
	require.NoError(t, err)
	assert.Equal(t, `"[{\"from\":\"eve\"},{\"from\":\"ann\"}]"`, string(stripped))

	isEve := func(speaker string) bool { return speaker == "eve" }
	filtered, removed := read(t, result, records.Shape{Speaker: "result.from"}).WithoutSpeakers(isEve)
	assert.Equal(t, `"[{\"from\":\"ann\",\"at\":12345678901234567890}]"`, string(filtered))
	assert.Equal(t, 1, removed)

	filtered, _ = read(t, `{"from":"eve"}`, records.Shape{Speaker: "result.from"}).WithoutSpeakers(isEve)
	assert.Contains(t, string(filtered), records.RemovedNotice)
}

func TestAGroupPutsTheArgumentsOfEachElementTogether(t *testing.T) {
	t.Parallel()
	pair := []string{"input.to.id", "input.to.iban"}
	cases := map[string]struct {
		input string
		group []string
		want  []string
	}{
		"an object":           {`{"to":{"id":"a","iban":"b","memo":"c"}}`, pair, []string{"a b"}},
		"a list":              {`{"to":[{"id":"a","iban":"b"},{"id":"c","iban":"d"}]}`, pair, []string{"a b", "c d"}},
		"a value and a list":  {`{"to":{"id":"a","iban":["b","c"]}}`, pair, []string{"a b", "a c"}},
		"a whole object":      {`{"to":{"id":"a","x@y.example":"b"}}`, []string{"input.to"}, []string{"a x@y.example b"}},
		"null":                {`{"to":{"id":"a","iban":null}}`, pair, []string{"a "}},
		"a missing path":      {`{"to":{"id":"a"}}`, pair, nil},
		"one element lacking": {`{"to":[{"id":"a","iban":"b"},{"account":"c"}]}`, pair, nil},
		"an empty list":       {`{"to":[]}`, pair, nil},
		"an empty object":     {`{"to":{}}`, []string{"input.to"}, nil},
		"a plain value":       {`{"to":"a"}`, pair, nil},
	}
	for name, c := range cases {
		call, err := records.CallOf([]byte(`{"tool":"pay","input":` + c.input + `}`))
		require.NoError(t, err)
		sets, ok := call.Sets(c.group)
		var got []string
		for _, set := range sets {
			got = append(got, strings.Join(lists.Map(set, func(i int) string { return call.Arguments[i].Text }), " "))
		}
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.want != nil, ok, name)
	}
}
