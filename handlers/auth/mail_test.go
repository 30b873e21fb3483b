package auth_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/mailer/mailertest"
)

type mailing struct {
	*handlertest.Server

	mail *mailertest.Server
}

func newMailing(t *testing.T) mailing {
	mail := mailertest.New(t)
	return mailing{handlertest.NewMailing(t, mail.Mailer), mail}
}

// linkTo waits for one mail, and returns the path of its link.
func (m mailing) linkTo(email string) string {
	m.T.Helper()
	var got []mailertest.Mail
	require.Eventually(m.T, func() bool {
		got = m.mail.Take()
		return len(got) > 0
	}, time.Minute, 10*time.Millisecond)
	require.Len(m.T, got, 1)
	require.Equal(m.T, email, got[0].To)
	return strings.TrimPrefix(got[0].Link(), m.URL)
}

func TestAnInvitationIsMailedOrElseShown(t *testing.T) {
	m, people := newMailing(t), handlertest.Path("/settings/people")
	admin := m.SignIn(handlertest.Email)
	form := url.Values{"email": {" Jo@example.com"}, "role": {"member"}}
	m.mail.Refuse(jo, 550)
	shown := admin.Post(people, form).Expect(http.StatusOK).Body
	assert.Contains(t, shown, "It could not be mailed. The mail server refused")
	assert.Contains(t, shown, "/invitations/")

	m.mail.Refuse(jo, 0)
	assert.Contains(t, admin.Post(people, form).Expect(http.StatusOK).Body, "This link was mailed to "+jo)
	joined := handlertest.NewClient(t, m.URL).Post(m.linkTo(jo), url.Values{"password": {handlertest.Password}})
	assert.Contains(t, joined.Expect(http.StatusOK).Body, "Welcome to")
}

func TestAMailedLinkResetsAPasswordOnce(t *testing.T) {
	m := newMailing(t)
	m.Stores.StartJobs(t, m.Access.Jobs())
	thief, owner := m.SignIn(handlertest.Email), handlertest.NewClient(t, m.URL)
	assert.Contains(t, owner.Get("/login").Body, `href="/reset"`)
	ask := func(email string) handlertest.Response { return owner.Post("/reset", url.Values{"email": {email}}) }
	unknown := ask("who@example.com").Expect(http.StatusOK).Body
	assert.Equal(t, strings.ReplaceAll(unknown, "who@example.com", handlertest.Email), ask(handlertest.Email).Body)
	first := m.linkTo(handlertest.Email)
	ask(handlertest.Email)
	second := m.linkTo(handlertest.Email)

	owner.Get(first).Expect(http.StatusOK)
	owner.Post(first, url.Values{"password": {"password"}}).Expect(http.StatusBadRequest)
	chosen := url.Values{"password": {"a wholly different phrase"}}
	assert.Contains(t, owner.Post(first, chosen).Expect(http.StatusOK).Body, "Your password is changed")
	assert.Contains(t, thief.Get("/account").Body, "Forgot your password?")
	owner.Post(first, chosen).Expect(http.StatusNotFound)
	owner.Post(second, chosen).Expect(http.StatusNotFound)
	_, err := m.Access.SignIn(t.Context(), handlertest.Email, handlertest.Password, access.Client{})
	assert.True(t, memory.Unauthenticated.Is(err))

	ask(handlertest.Email).Expect(http.StatusOK)
	third := m.linkTo(handlertest.Email)
	ask(handlertest.Email).Expect(http.StatusTooManyRequests)
	m.Stores.Advance(access.ResetLinkLifetime)
	owner.Post(third, chosen).Expect(http.StatusNotFound)
}

func TestPeopleChooseTheirOwnMail(t *testing.T) {
	m, path := newMailing(t), handlertest.Path("/settings/mail")
	m.AddPerson("vi@example.com", memory.Viewer)
	viewer := m.SignIn("vi@example.com")
	form := url.Values{"pace": {"hourly"}}
	assert.Contains(t, viewer.Post(path, form).Expect(http.StatusBadRequest).Body, "Choose at least one")
	form.Set("topics", string(memory.TopicBlocked))
	assert.Regexp(t, `value="hourly"[^>]* checked`, viewer.Post(path, form).Expect(http.StatusOK).Body)
	viewer.Post(path+"/test", form).Expect(http.StatusOK)
	m.linkTo("vi@example.com")

	admin := m.SignIn(handlertest.Email)
	admin.Post(path+"/notices", url.Values{"reply_to": {"quality"}}).Expect(http.StatusBadRequest)
	shown := admin.Post(path+"/notices", url.Values{"reply_to": {"quality@example.com"}}).Expect(http.StatusOK).Body
	assert.Contains(t, shown, "Replies go to quality@example.com")
	assert.NotContains(t, shown, "vi@example.com")
}

func TestWithoutAMailServerNoPageOffersMail(t *testing.T) {
	s := handlertest.New(t)
	visitor := handlertest.NewClient(t, s.URL)
	assert.NotContains(t, visitor.Get("/login").Body, `href="/reset"`)
	visitor.Post("/reset", url.Values{"email": {handlertest.Email}}).Expect(http.StatusConflict)
	assert.NotContains(
		t,
		s.SignIn(handlertest.Email).Get(handlertest.Path("/settings/notifications")).Body,
		"/settings/mail",
	)
}
