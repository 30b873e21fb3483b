package connect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxAnswer is the largest response that is read. It also limits attachments.
	MaxAnswer    = 32 << 20
	maxRedirects = 5
	maxErrorBody = 4 << 10
	// statusOverloaded is what some services send in place of 429.
	statusOverloaded = 529
)

// ErrTooLarge is an answer longer than MaxAnswer.
var ErrTooLarge = Unreadable("The service's answer is over %d MB.", MaxAnswer>>20)

// API calls one service. Its headers go to the scheme, host and port of its base, and nowhere else.
type API struct {
	session *Session
	base    string
	header  http.Header
}

func (s *Session) API(base string, header http.Header) *API {
	return &API{session: s, base: strings.TrimRight(base, "/"), header: header}
}

// Answer is a 2xx response.
type Answer struct {
	Header http.Header
	Body   []byte
}

// Decode reads a service's JSON, forgiving repeated names and broken Unicode.
func Decode(data []byte, into any) error {
	return json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// JSON calls Do with body encoded as JSON, unless it is nil, and decodes the response.
func (a *API) JSON(ctx context.Context, method, target string, body, into any) (http.Header, error) {
	var encoded []byte
	var contentType string
	if body != nil {
		var err error
		encoded, err = json.Marshal(body)
		if err != nil {
			return nil, err
		}
		contentType = "application/json"
	}
	answer, err := a.Do(ctx, method, target, contentType, encoded)
	if err != nil {
		return nil, err
	}
	if err := Decode(answer.Body, into); err != nil {
		return nil, Failed(err, "The answer is not in the form that the service uses. Check the address in the settings.")
	}
	return answer.Header, nil
}

// Do calls target: a path, with its slash, to add to the base, or a whole address at the same
// service, such as a link to the next page. A GET that is redirected elsewhere goes there without the headers.
// 401 is a *CredentialsError, 429 and 529 a *RateLimitError, and any other failure a *StatusError.
func (a *API) Do(ctx context.Context, method, target, contentType string, body []byte) (*Answer, error) {
	if strings.HasPrefix(target, "/") || target == "" {
		target = a.base + target
	}
	base, baseErr := url.Parse(a.base)
	address, err := url.Parse(target)
	if baseErr != nil || err != nil || !sameOrigin(base, address) {
		return nil, Unreadable("Stale was pointed to an address outside the service, and did not follow it.")
	}
	withinService := true
	for range maxRedirects {
		request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header.Set("User-Agent", "Stale")
		if contentType != "" {
			request.Header.Set("Content-Type", contentType)
		}
		withinService = withinService && sameOrigin(base, address)
		if withinService {
			maps.Copy(request.Header, a.header)
		}
		answer, err := a.send(request)
		failure, failed := errors.AsType[*StatusError](err)
		if !failed || failure.Status/100 != 3 || failure.Header.Get("Location") == "" {
			return answer, a.explain(err, withinService)
		}
		address, err = address.Parse(failure.Header.Get("Location"))
		if err != nil || method != http.MethodGet && !sameOrigin(base, address) {
			return nil, failure
		}
	}
	return nil, Failed(nil, "%s redirected more than %d times.", base.Host, maxRedirects)
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func (a *API) send(request *http.Request) (*Answer, error) {
	response, err := a.session.Network.Client().Do(request)
	if err != nil {
		return nil, Unreachable(request.URL.Host, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		errorBody, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		return nil, &StatusError{
			Host:   request.URL.Host,
			Status: response.StatusCode,
			Header: response.Header,
			Body:   errorBody,
		}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxAnswer+1))
	switch {
	case err != nil:
		return nil, Failed(err, "The answer from %s broke off.", request.URL.Host)
	case len(body) > MaxAnswer:
		return nil, ErrTooLarge
	}
	return &Answer{Header: response.Header, Body: body}, nil
}

func (a *API) explain(err error, withinService bool) error {
	failure, failed := errors.AsType[*StatusError](err)
	switch {
	case failed && failure.Status == http.StatusUnauthorized && withinService:
		return &CredentialsError{Message: failure.Host + " refused the credentials. They may have expired: enter new ones."}
	case failed && (failure.Status == http.StatusTooManyRequests || failure.Status == statusOverloaded):
		return &RateLimitError{Wait: RetryAfter(failure.Header, a.session.Now())}
	}
	return err
}
