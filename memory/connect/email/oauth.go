package email

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"

	"stale/memory/connect"
)

// accessToken spends the refresh token, and keeps the one that the provider gives in its place.
func accessToken(ctx context.Context, session *connect.Session) (string, error) {
	values := session.Values
	config := oauth2.Config{
		ClientID: values[clientField], ClientSecret: values[clientSecretField],
		Endpoint: oauth2.Endpoint{TokenURL: values[tokenURLField], AuthStyle: oauth2.AuthStyleInParams},
	}
	withNetwork := context.WithValue(ctx, oauth2.HTTPClient, session.Network.Client())
	token, err := config.TokenSource(withNetwork, &oauth2.Token{RefreshToken: values[refreshField]}).Token()
	if err != nil {
		return "", explainTokenError(session, err)
	}
	if token.RefreshToken != values[refreshField] {
		if err := session.Rotate(ctx, refreshField, token.RefreshToken); err != nil {
			return "", connect.Failed(err, "Stale could not store the new refresh token.")
		}
	}
	return token.AccessToken, nil
}

func explainTokenError(session *connect.Session, err error) error {
	if _, unreachable := errors.AsType[*url.Error](err); unreachable {
		return connect.Unreachable("the OAuth token address", err)
	}
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return &connect.CredentialsError{Message: "The token address gave no access token. Check the address."}
	}
	host := refusal.Response.Request.URL.Host
	switch status := refusal.Response.StatusCode; status {
	case http.StatusOK, http.StatusBadRequest, http.StatusUnauthorized:
		return &connect.CredentialsError{
			Message: host + " refused the refresh token or the client. They may have expired: enter new ones.",
		}
	case http.StatusTooManyRequests:
		return &connect.RateLimitError{Wait: connect.RetryAfter(refusal.Response.Header, session.Now())}
	default:
		return &connect.StatusError{Host: host, Status: status}
	}
}

// xoauth2 is the SASL mechanism that Gmail and Microsoft 365 share.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next acknowledges the details of a failure, after which the server says no.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }
