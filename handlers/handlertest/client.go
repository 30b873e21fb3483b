package handlertest

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

// Client makes plain HTTP requests, and follows redirects as a browser would.
type Client struct {
	HTTP   *http.Client
	Header http.Header

	t       testing.TB
	baseURL string
}

// Response is read whole. Path is where the redirects ended, with its query.
type Response struct {
	Status int
	Header http.Header
	Body   string
	Path   string

	t testing.TB
}

// NewClient returns a client that has no credentials.
func NewClient(t testing.TB, baseURL string) *Client {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &Client{HTTP: &http.Client{Jar: jar}, Header: http.Header{}, t: t, baseURL: baseURL}
}

// WithKey returns a client that sends an API key.
func (s *Server) WithKey(key string) *Client {
	c := NewClient(s.T, s.URL)
	c.Header.Set("Authorization", "Bearer "+key)
	return c
}

// SignIn returns a client that holds the person's session.
func (s *Server) SignIn(email string) *Client {
	s.T.Helper()
	c := NewClient(s.T, s.URL)
	signedIn := c.Post("/login", url.Values{"email": {email}, "password": {Password}})
	require.Contains(s.T, signedIn.Path, "/w/", signedIn.Body)
	return c
}

func (c *Client) Get(path string) Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, "", nil)
}

// Post sends a form.
func (c *Client) Post(path string, form url.Values) Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// API sends JSON to a route under /api/v1.
func (c *Client) API(method, route, body string) Response {
	c.t.Helper()
	return c.Do(method, "/api/v1"+route, "application/json", strings.NewReader(body))
}

func (c *Client) Do(method, path, contentType string, body io.Reader) Response {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.baseURL+path, body)
	require.NoError(c.t, err)
	request.Header = c.Header.Clone()
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := c.HTTP.Do(request)
	require.NoError(c.t, err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return Response{response.StatusCode, response.Header, string(content), response.Request.URL.RequestURI(), c.t}
}

// Expect requires the status.
func (r Response) Expect(status int) Response {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s answered %.2000s", r.Path, r.Body)
	return r
}

// Decoded returns the JSON of a response.
func Decoded[T any](r Response) T {
	r.t.Helper()
	var value T
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), &value), r.Body)
	return value
}
