package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"stale/memory/connect"
	"stale/memory/lists"
)

// refusal is the error code of an answer with ok: false, which Slack sends as HTTP 200.
type refusal string

func (r refusal) Error() string {
	if r == "not_in_channel" || r == "channel_not_found" {
		return "Slack's app is not in the channel. Send /invite @Stale there, or pick other channels."
	}
	return fmt.Sprintf("Slack answered %.60q.", string(r))
}

// envelope is what every answer of the Web API has.
type envelope struct {
	OK       bool    `json:"ok"`
	Error    refusal `json:"error"`
	Needed   string  `json:"needed"`
	Metadata struct {
		NextCursor string `json:"next_cursor"`
	} `json:"response_metadata"`
}

// webAPI is a workspace as the Web API shows it. Without a token it knows nobody.
type webAPI struct{ session *connect.Session }

func (w webAPI) at(base string) *connect.API {
	return w.session.API(base, http.Header{"Authorization": {"Bearer " + w.session.Values[tokenField]}})
}

// call returns the cursor of the next page, if there is one.
func (w webAPI) call(ctx context.Context, method string, query url.Values, into any) (next string, err error) {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	answer, err := w.at(w.session.Values[apiField]).Do(ctx, http.MethodGet, "/"+method+"?"+query.Encode(), "", nil)
	if err != nil {
		return "", err
	}
	var status envelope
	if err := connect.Decode(answer.Body, &status); err != nil {
		return "", connect.Failed(err, "The answer is not in the form that Slack uses. Check the API address.")
	}
	if status.OK {
		return status.Metadata.NextCursor, connect.Decode(answer.Body, into)
	}
	switch status.Error {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		return "", &connect.CredentialsError{
			Message: fmt.Sprintf(
				"Slack refused the bot token (%s). Install the app again, and enter its new token.",
				string(status.Error),
			),
		}
	case "missing_scope":
		return "", &connect.CredentialsError{
			Message: fmt.Sprintf(
				"The bot token lacks the scope %.60q. Add it to the app, and install the app again.", status.Needed,
			),
		}
	case "ratelimited":
		return "", &connect.RateLimitError{Wait: connect.RetryAfter(answer.Header, w.session.Now())}
	default:
		return "", connect.Failed(status.Error, "%s", status.Error)
	}
}

// lookUp asks once in a session. What Slack does not know comes back as the zero value.
func lookUp[T any](ctx context.Context, w webAPI, method string, query url.Values) (T, error) {
	return connect.Cached(w.session, method+"?"+query.Encode(), func() (found T, err error) {
		if w.session.Values[tokenField] == "" {
			return found, nil
		}
		_, err = w.call(ctx, method, query, &found)
		code, refused := errors.AsType[refusal](err)
		if refused &&
			(strings.HasSuffix(string(code), "_not_found") || code == "user_not_visible") {
			err = nil
		}
		return found, err
	})
}

func (w webAPI) homeTeam(ctx context.Context) (team, error) {
	return lookUp[team](ctx, w, "auth.test", nil)
}

func (w webAPI) user(ctx context.Context, id string) (user, error) {
	found, err := lookUp[struct {
		User user `json:"user"`
	}](ctx, w, "users.info", url.Values{"user": {id}})
	return found.User, err
}

func (w webAPI) channel(ctx context.Context, id string) (channel, error) {
	found, err := lookUp[struct {
		Channel channel `json:"channel"`
	}](ctx, w, "conversations.info", url.Values{"channel": {id}})
	return found.Channel, err
}

// locate fills in the stub that stands for a file in a shared channel, and says how to fetch it.
func (w webAPI) locate(ctx context.Context, f file) (file, func() ([]byte, error), error) {
	if w.session.Values[tokenField] == "" {
		return f, nil, nil
	}
	var lookupErr error
	if f.Access == "check_file_info" {
		found, err := lookUp[struct {
			File file `json:"file"`
		}](ctx, w, "files.info", url.Values{"file": {f.ID}})
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			return f, nil, err
		}
		found.File.ID = f.ID
		f = found.File
		lookupErr = err
	}
	return f, func() ([]byte, error) {
		if lookupErr != nil {
			return nil, lookupErr
		}
		return w.download(ctx, f)
	}, nil
}

var errNoAccess = connect.Unreadable("Slack does not let the app read it. Check that the app has the files:read scope.")

// download sends the token to the API's host or to its files host, whatever address the message gives.
func (w webAPI) download(ctx context.Context, f file) ([]byte, error) {
	api, err := url.Parse(w.session.Values[apiField])
	switch {
	case err != nil:
		return nil, err
	case f.Size > connect.MaxAnswer:
		return nil, connect.ErrTooLarge
	case f.URL == "":
		return nil, errNoAccess
	}
	base := api.Scheme + "://files." + api.Host
	if !strings.HasPrefix(f.URL, base+"/") {
		base = api.Scheme + "://" + api.Host
	}
	answer, err := w.at(base).Do(ctx, http.MethodGet, f.URL, "", nil)
	if err != nil {
		return nil, err
	}
	// Without access, Slack redirects to its sign-in page rather than refuse.
	if strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html") && len(answer.Body) != f.Size {
		return nil, errNoAccess
	}
	return answer.Body, nil
}

func (Connector) Test(ctx context.Context, session *connect.Session) (string, error) {
	homeTeam, err := webAPI{session}.homeTeam(ctx)
	return cmp.Or(homeTeam.Name, homeTeam.ID), err
}

// Places lists the channels that the app has been invited to, since it can read no others.
func (Connector) Places(ctx context.Context, session *connect.Session, cursor string) ([]connect.Place, string, error) {
	homeTeam, err := webAPI{session}.homeTeam(ctx)
	if err != nil {
		return nil, "", err
	}
	var list struct {
		Channels []channel `json:"channels"`
	}
	query := url.Values{"types": {"public_channel,private_channel"}, "limit": {"200"}, "cursor": {cursor}}
	next, err := webAPI{session}.call(ctx, "users.conversations", query, &list)
	return lists.Map(list.Channels, func(c channel) connect.Place { return homeTeam.place(c.ID, c.Name) }), next, err
}
