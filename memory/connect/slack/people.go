package slack

import (
	"cmp"
	"context"
	"strings"

	"stale/memory/connect"
)

// directory knows a workspace's people, channels and files. It answers with a zero value for what it does not know.
type directory interface {
	homeTeam(ctx context.Context) (team, error)
	user(ctx context.Context, id string) (user, error)
	channel(ctx context.Context, id string) (channel, error)
	// locate returns no fetch when files cannot be had at all.
	locate(ctx context.Context, f file) (whole file, fetch func() ([]byte, error), err error)
}

// team is the workspace that installed the app.
type team struct {
	ID         string `json:"team_id"`
	Name       string `json:"team"`
	Enterprise string `json:"enterprise_id"`
	URL        string `json:"url"`
}

func (t team) place(channelID, name string) connect.Place {
	site := strings.TrimSuffix(cmp.Or(t.URL, "https://slack.com"), "/")
	return connect.Place{ID: channelID, Name: "#" + cmp.Or(name, channelID), URL: site + "/archives/" + channelID}
}

type user struct {
	ID       string `json:"id"`
	Team     string `json:"team_id"`
	Handle   string `json:"name"`
	RealName string `json:"real_name"`
	Profile  struct {
		RealName string `json:"real_name"`
	} `json:"profile"`
	Grid struct {
		Enterprise string `json:"enterprise_id"`
	} `json:"enterprise_user"`
	// Guest may be left out for a deactivated account, even if it was a guest's.
	Guest        *bool `json:"is_restricted"`
	Deactivated  bool  `json:"deleted"`
	ChannelGuest bool  `json:"is_ultra_restricted"`
	Stranger     bool  `json:"is_stranger"`
	Bot          bool  `json:"is_bot"`
	App          bool  `json:"is_app_user"`
	PrimaryOwner bool  `json:"is_primary_owner"`
}

// slackbot relays reminders and mail, and is not marked as a bot.
const slackbot = "USLACKBOT"

func (u user) name() string { return cmp.Or(u.RealName, u.Profile.RealName, u.Handle) }

// includes compares teams because no flag marks everyone who is from outside.
func (t team) includes(u user) bool {
	return !u.Stranger && (t.ID != "" && u.Team == t.ID || t.Enterprise != "" && u.Grid.Enterprise == t.Enterprise)
}

func (t team) hasFullMember(u user) bool {
	guest := u.Deactivated
	if u.Guest != nil {
		guest = *u.Guest
	}
	return t.includes(u) && !guest && !u.ChannelGuest && !u.Bot && !u.App && u.ID != slackbot
}

type channel struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// is_shared is no guide, since it also covers sharing within one organisation.
	Shared        bool `json:"is_ext_shared"`
	PendingShared bool `json:"is_pending_ext_shared"`
}

// reader turns the messages of one channel into common ones.
type reader struct {
	directory

	session *connect.Session
	team    team
	place   connect.Place
	// internal says that the channel is known not to be shared outside.
	internal bool
}

func newReader(ctx context.Context, session *connect.Session, from directory, channelID string) (*reader, error) {
	homeTeam, err := from.homeTeam(ctx)
	if err != nil {
		return nil, err
	}
	c, err := from.channel(ctx, channelID)
	return &reader{
		directory: from,
		session:   session,
		team:      homeTeam,
		place:     homeTeam.place(channelID, c.Name),
		internal:  c.ID != "" && !c.Shared && !c.PendingShared,
	}, err
}

func (r *reader) person(ctx context.Context, id, fallbackName string) (connect.Author, error) {
	if id == "" {
		return connect.Author{}, nil
	}
	u, err := r.user(ctx, id)
	return connect.Author{
		ID:   id,
		Name: cmp.Or(u.name(), fallbackName, id),
		Team: r.internal && r.team.hasFullMember(u),
	}, err
}

// author is whoever is responsible for the message as it stands.
func (r *reader) author(ctx context.Context, m *message) (connect.Author, error) {
	if m.fromBot() {
		// A bot chooses its name for each message, so the name says what it is.
		return connect.Author{ID: m.BotID, Name: cmp.Or(m.BotProfile.Name, m.Username, m.BotID, "Unknown") + " (bot)"}, nil
	}
	author, err := r.person(ctx, cmp.Or(m.User, m.Comment.User), m.Profile.name())
	if err != nil || m.Edited.User == "" || m.Edited.User == author.ID {
		return author, err
	}
	editor, err := r.person(ctx, m.Edited.User, "")
	if !editor.Team {
		return editor, err
	}
	return author, err
}
