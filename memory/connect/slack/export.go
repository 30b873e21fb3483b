package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

const (
	// maxExportFile bounds one unpacked file, whatever the archive says of its size.
	maxExportFile = 128 << 20
	// maxExportEntries bounds the list in such a file, since even an entry of "{}" takes much memory once decoded.
	maxExportEntries = 500_000
	exportPage       = 500
)

// export is a workspace as its archive shows it. Direct messages are left out.
type export struct {
	team     team
	users    map[string]user
	channels map[string]channel
	days     []day
}

type day struct{ path, channelID string }

func (e *export) homeTeam(context.Context) (team, error)          { return e.team, nil }
func (e *export) user(_ context.Context, id string) (user, error) { return e.users[id], nil }
func (e *export) channel(_ context.Context, id string) (channel, error) {
	return e.channels[id], nil
}

// locate fetches nothing, since an export holds only links to files.
func (*export) locate(_ context.Context, f file) (file, func() ([]byte, error), error) {
	return f, nil, nil
}

// Import's cursor is the number of a day's file, and of a message in it.
func (Connector) Import(
	ctx context.Context, session *connect.Session, archive fs.FS, cursor string,
) (page connect.Page, err error) {
	e, err := connect.Cached(session, "export", func() (*export, error) { return openExport(session, archive) })
	if err != nil {
		return page, err
	}
	var at, from int
	if _, err := fmt.Sscan(cmp.Or(cursor, "0 0"), &at, &from); err != nil || at >= len(e.days) {
		return connect.Page{Cursor: cursor}, err
	}
	r, err := newReader(ctx, session, e, e.days[at].channelID)
	if err != nil {
		return page, err
	}
	messages, err := readList[jsontext.Value](archive, e.days[at].path)
	if err != nil {
		page.Skipped = append(page.Skipped, err.Error())
	}
	end := min(from+exportPage, len(messages))
	for _, raw := range messages[min(from, end):end] {
		if _, err := r.addRaw(ctx, &page.Batch, raw); err != nil {
			return connect.Page{}, err
		}
	}
	if end == len(messages) {
		at++
		end = 0
	}
	page.Cursor = fmt.Sprint(at, end)
	page.More = at < len(e.days)
	return page, nil
}

// readList returns an empty list for a file that is missing.
func readList[T any](archive fs.FS, name string) ([]T, error) {
	f, err := archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, maxExportFile))
		err = errors.Join(err, f.Close())
	}
	var list []T
	if err != nil || hasTooManyEntries(data) || connect.Decode(data, &list) != nil {
		return nil, connect.Unreadable(
			"%.200q in the export is damaged, or over %d MB or 500,000 entries.", name, maxExportFile>>20,
		)
	}
	return list, nil
}

func hasTooManyEntries(list []byte) bool {
	decoder := jsontext.NewDecoder(
		bytes.NewBuffer(list), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	)
	_, err := decoder.ReadToken()
	for entries := 0; err == nil && entries <= maxExportEntries; entries++ {
		err = decoder.SkipValue()
	}
	return err == nil
}

type exportedChannel struct {
	Channel channel  `json:",embed"`
	Members []string `json:"members"`
}

func openExport(session *connect.Session, archive fs.FS) (*export, error) {
	// An export that was unpacked and zipped again has a folder around it.
	top, _ := fs.Glob(archive, "channels.json")
	nested, _ := fs.Glob(archive, "*/channels.json")
	if len(top)+len(nested) == 0 {
		return nil, connect.Unreadable(
			"This is not a Slack export: it has no channels.json. Upload the zip as Slack made it.",
		)
	}
	root := path.Dir(append(top, nested...)[0])
	users, usersErr := readList[user](archive, path.Join(root, "users.json"))
	colleagues, colleaguesErr := readList[user](archive, path.Join(root, "org_users.json"))
	public, publicErr := readList[exportedChannel](archive, path.Join(root, "channels.json"))
	private, privateErr := readList[exportedChannel](archive, path.Join(root, "groups.json"))
	if err := cmp.Or(usersErr, colleaguesErr, publicErr, privateErr); err != nil {
		return nil, err
	}
	users = append(users, colleagues...)
	e := &export{team: teamOf(users), users: map[string]user{}, channels: map[string]channel{}}
	for _, u := range users {
		e.users[u.ID] = u
	}
	for _, listed := range append(public, private...) {
		c := listed.Channel
		// An export need not mark a shared channel, but a member from outside gives it away.
		c.Shared = c.Shared ||
			slices.ContainsFunc(listed.Members, func(id string) bool { return id != slackbot && !e.team.includes(e.users[id]) })
		e.channels[c.ID] = c
		// A channel in which nothing was said has no folder.
		entries, _ := fs.ReadDir(archive, path.Join(root, c.Name))
		for _, entry := range entries {
			name := entry.Name()
			isDay := strings.HasSuffix(name, ".json") && name[0] >= '0' && name[0] <= '9'
			if isDay && session.Follows(c.ID) {
				e.days = append(e.days, day{path.Join(root, c.Name, name), c.ID})
			}
		}
	}
	slices.SortStableFunc(e.days, func(a, b day) int { return cmp.Compare(path.Base(a.path), path.Base(b.path)) })
	return e, nil
}

// teamOf finds whose export it is: the team that most of its people are in, with a primary owner to break a tie.
func teamOf(users []user) (home team) {
	weights := map[string]int{}
	most := 0
	for _, u := range users {
		if u.Stranger {
			continue
		}
		weights[u.Team] += 2
		if u.PrimaryOwner {
			weights[u.Team]++
		}
		if weights[u.Team] > most {
			home = team{ID: u.Team, Enterprise: u.Grid.Enterprise}
			most = weights[u.Team]
		}
	}
	return home
}
