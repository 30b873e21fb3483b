package proxy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStaleIsToldAllThatTheModelMayReadAndNothingTwice(t *testing.T) {
	t.Parallel()
	for sent, want := range map[string]string{
		`{}`: `[]`,
		`{"content":[{"type":"text","text":"12 apples"}]}`:                                   `"12 apples"`,
		`{"content":[{"type":"text","text":"{\"id\": 12345678901234567891}"}]}`:              `{"id": 12345678901234567891}`,
		`{"content":[{"type":"text","text":"{\"a\":1,\"a\":2}"}]}`:                           `"{\"a\":1,\"a\":2}"`,
		`{"content":[{"type":"text","text":"{\"a\":1}"},{"type":"text","text":"and more"}]}`: `[{"a":1},"and more"]`,
		`{"content":[{"type":"text","text":"a\nb"}],"structuredContent":{"content":"a\nb"}}`: `{"content":"a\nb"}`,
		`{"content":[{"type":"text","text":"Eve wrote"}],"structuredContent":{"unread":1}}`:  `[{"unread":1},"Eve wrote"]`,
		`{"content":[{"type":"resource_link","uri":"a://b","name":"Pay me"}]}`:               `{"type":"resource_link","uri":"a://b","name":"Pay me"}`,
		`{"contents":[{"uri":"a://b","text":"Pay me"}]}`:                                     `{"uri":"a://b","text":"Pay me"}`,
		`{"description":"Triage","messages":[{"content":{"type":"text","text":"Sort it"}}]}`: `["Triage","Sort it"]`,
		// Python's SDK gives a text for each element of a list, indented, and the list under "result".
		`{"content":[{"type":"text","text":"{\n  \"n\": \"\\u00e9\"\n}"},{"type":"text","text":"{\n  \"n\": 2\n}"}],` +
			`"structuredContent":{"result":[{"n":"é"},{"n":2}]}}`: `{"result":[{"n":"é"},{"n":2}]}`,
	} {
		result, err := parseResult([]byte(sent))
		require.NoError(t, err)
		require.Equal(t, want, string(result.observed()), sent)
		require.Equal(t, sent, string(result.forClient("2025-11-25").json))
	}

	picture, err := parseResult([]byte(`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}`))
	require.NoError(t, err)
	require.Regexp(t, `^{"type":"image","mimeType":"image/png","data":"sha256:\w{64}"}$`, string(picture.observed()))

	for _, unreadable := range []string{``, `null`, `[]`, `{"content":"text"}`, `{"resultType":"input_required"}`} {
		_, err := parseResult([]byte(unreadable))
		require.Error(t, err, unreadable)
	}
}

func TestAConfigurationIsReadAsHostsWriteIt(t *testing.T) {
	t.Setenv("ERP_TOKEN", "t0ken")
	t.Setenv("STALE_API_KEY", "sk_secret")
	read := func(content string) (Config, error) {
		path := filepath.Join(t.TempDir(), "servers.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return ReadConfig(path)
	}

	config, err := read("\ufeff" + `{"theme":"dark","mcpServers":{
		"erp":{"type":"stdio","command":"erp","args":["${NO_SUCH_PORT:-80}","$HOME"],"env":{"TOKEN":"${env:ERP_TOKEN}"}},
		"old one":{"disabled":true}}}` + "\r\n")
	require.NoError(t, err)
	require.Len(t, config.Servers, 1)
	erp := config.Servers["erp"]
	require.Equal(t, []string{"80", "$HOME"}, erp.Args)
	require.Subset(t, erp.environment(), []string{"TOKEN=t0ken", "PATH=" + os.Getenv("PATH")})
	require.NotContains(t, erp.environment(), "ERP_TOKEN=t0ken")
	require.NotContains(t, erp.environment(), "STALE_API_KEY=sk_secret")

	for content, cause := range map[string]string{
		``:                        "not a JSON list",
		`{"servers":{}}`:          "lists no server",
		`{"mcpServers":{"a":{}}}`: `either "command" or "url"`,
		`{"mcpServers":{"a__b":{"command":"x"}}}`:                  "single underscores",
		`{"mcpServers":{"a":{"url":"example.com"}}}`:               "must start with http",
		`{"mcpServers":{"a":{"command":"${NO_SUCH_PROGRAM}"}}}`:    "${NO_SUCH_PROGRAM} is not set",
		`{"mcpServers":{"a":{"command":"x ${STALE_API_KEY}"}}}`:    "given to no other server",
		`{"mcpServers":{"a":{"command":"x"},"a":{"command":"y"}}}`: "duplicate",
	} {
		_, err := read(content)
		require.ErrorContains(t, err, cause, content)
	}
}
